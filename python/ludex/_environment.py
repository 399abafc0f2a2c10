"""What batches, OpenSpiel and PettingZoo share: a game's numbered actions and the layout of its observations."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _ludex
from ._errors import Error

if TYPE_CHECKING:
    from ._game import Game

Scalar = TypeVar("Scalar", bound=np.generic)

# OpenSpiel keeps lengths of plays in 32 bits, and adds some of them up.
MAX_STEPS = 10**8


def whole(name: str, value: SupportsIndex, least: int, most: int) -> int:
    """An argument that must be an integer within bounds."""
    if not least <= operator.index(value) <= most:
        raise Error(f"`{name}` cannot be {value}; it is a number from {least} to {most}")
    return operator.index(value)


class Environment:
    """A game for learners, from its current position on."""

    def __init__(self, game: Game, horizon: int | None, recall: int | None) -> None:
        from ._game import Game

        if not isinstance(game, Game):
            raise TypeError(f"expected a game, as from `ludex.load`, not {type(game).__name__}")
        horizon = None if horizon is None else whole("horizon", horizon, 1, MAX_STEPS)
        recall = None if recall is None else whole("recall", recall, 0, MAX_STEPS)
        self.game = game
        self.arguments = game, horizon, recall
        # In a session of its own, a question that is stopped on another thread does not stop a step.
        own = Game._of(game._recipe, game._settings, None)
        self.native = _ludex.Environment(own._native, own._call(), horizon, recall)
        self.players = own.players
        self.name = own.name
        self.actions = self.native.actions()
        self.shapes = {name: tuple(shape) for name, shape in self.native.parts()}
        self.size = sum(map(math.prod, self.shapes.values()))

    def split(self, observations: NDArray[Scalar]) -> dict[str, NDArray[Scalar]]:
        """Views of the parts of observations, which lie along the last axis."""
        if observations.shape[-1:] != (self.size,):
            raise Error(
                f"an observation has {self.size} entries on its last axis, but the shape is {observations.shape}"
            )
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        pieces = zip(self.shapes.items(), np.split(observations, ends[:-1], axis=-1), strict=True)
        return {name: piece.reshape(piece.shape[:-1] + shape) for (name, shape), piece in pieces}


def numbers(actions: Iterable[Any]) -> list[int]:
    """Actions as a single play takes them."""
    return [whole("action", action, 0, 2**31) for action in actions]


def missing_extra(extra: str, error: ModuleNotFoundError) -> ModuleNotFoundError:
    message = f"`ludex.{extra}` needs the module `{error.name}`; install it with: pip install 'ludex[{extra}]'"
    return ModuleNotFoundError(message, name=error.name)
