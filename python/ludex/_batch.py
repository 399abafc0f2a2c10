"""Many plays of a game that are stepped in one call."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._environment import Environment, Scalar, whole
from ._errors import Error

Restart: TypeAlias = Literal["same_step", "next_step"]

MAX_SEED = 2**64 - 1


class Arrays(NamedTuple):
    """What a batch shows after a step. Each array is new, and has the plays on its first axis.

    If players may move at once, the first three arrays have a second axis with an entry for each player. Otherwise they
    are about the player on turn.
    """

    observations: NDArray[np.bool_]
    legal: NDArray[np.bool_]
    players: NDArray[np.uint32]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


class Batch:
    """Plays that are stepped together, from `Game.batch`. Chance makes its own moves, and finished plays restart.

    `actions` names the move of each action, and `shapes` gives the shape of each part of an observation. `horizon` is the
    number of steps after which a play is cut off, and `recall` how many of the latest an observation shows, if any. The
    rewards of step k, counted from 0, are worth `discount ** k`. `seed` repeats the batch.
    """

    __module__ = "ludex"

    def __init__(self, environment: Environment, n: int, seed: int | None, restart: Restart) -> None:
        if restart not in ("same_step", "next_step"):
            raise Error(f"`restart` cannot be {restart!r}; it is 'same_step' or 'next_step'")
        native = environment.native
        self.seed = secrets.randbits(64) if seed is None else whole("seed", seed, 0, MAX_SEED)
        self.actions = list(environment.actions)
        self.shapes = dict(environment.shapes)
        self.horizon = native.horizon()
        self.recall = native.recall()
        self.discount = native.discount()
        n = whole("n", n, 1, sys.maxsize)
        self._environment = environment
        self._seats = (n, len(environment.players)) if native.is_simultaneous() else (n,)
        self._native = native.batch(environment.game._call(), n, self.seed, restart == "next_step")
        self._random = np.random.default_rng(self.seed)
        self._process = os.getpid()
        self._show()

    @property
    def observations(self) -> NDArray[np.bool_]:
        """What the player may know of the position, as the parts of `shapes` end to end."""
        return self._arrays.observations

    @property
    def legal(self) -> NDArray[np.bool_]:
        """Whether each action is legal. None is for a player who need not act."""
        return self._arrays.legal

    @property
    def players(self) -> NDArray[np.uint32]:
        """Whose the observation and the legal actions are."""
        return self._arrays.players

    @property
    def rewards(self) -> NDArray[np.float32]:
        """What the latest step paid each player, with no discount."""
        return self._arrays.rewards

    @property
    def terminated(self) -> NDArray[np.bool_]:
        """Whether the latest step ended the play."""
        return self._arrays.terminated

    @property
    def truncated(self) -> NDArray[np.bool_]:
        """Whether the horizon cut the play off after the latest step."""
        return self._arrays.truncated

    def step(self, actions: ArrayLike) -> Arrays:
        """Makes a step in every play, without the GIL. `actions` has the shape of `players`.

        An action is ignored where none is legal. Any other illegal action raises `Error`, and then no play has changed.
        """
        given = np.asarray(actions)
        if given.dtype.kind not in "iu":
            raise TypeError(f"actions are integers, not {given.dtype}")
        if given.shape != self._seats:
            raise Error(f"the actions must have the shape {self._seats}, not {given.shape}")
        return self._change(self._native.step, np.require(given, np.int64, ["C", "A"]).reshape(-1))

    def reset(self, seed: int | None = None) -> Arrays:
        """Starts every play afresh. With a seed, the batch is then like a new one with that seed."""
        if seed is not None:
            self.seed = seed = whole("seed", seed, 0, MAX_SEED)
            self._random = np.random.default_rng(seed)
        return self._change(self._native.reset, seed)

    def sample(self) -> NDArray[np.intp]:
        """Actions for `step`, each drawn uniformly from the legal ones."""
        ranks = self.legal.cumsum(axis=-1, dtype=np.int32)
        drawn = self._random.integers(np.maximum(ranks[..., -1:], 1))
        actions: NDArray[np.intp] = (ranks > drawn).argmax(axis=-1)
        return actions

    def parts(self, observations: NDArray[Scalar]) -> dict[str, NDArray[Scalar]]:
        """Splits observations into views of their named parts, each in its own shape."""
        return self._environment.split(observations)

    def __len__(self) -> int:
        return self._seats[0]

    def __repr__(self) -> str:
        return f"<ludex.Batch of {len(self)} plays of {self._environment.name}>"

    def _change(self, change: Callable[[Any], None], argument: object) -> Arrays:
        if os.getpid() != self._process:
            raise Error("a batch cannot cross a fork, which leaves its threads behind: make it in this process")
        try:
            change(argument)
        finally:
            # Ctrl-C is heard just after the native call, when the plays have already changed.
            self._show()
        return self._arrays

    def _show(self) -> None:
        observations, legal, players, rewards, terminated, truncated = self._native.arrays()
        self._arrays = Arrays(
            observations.reshape(*self._seats, -1),
            legal.reshape(*self._seats, -1),
            players.reshape(self._seats),
            rewards.reshape(len(self), -1),
            terminated,
            truncated,
        )
