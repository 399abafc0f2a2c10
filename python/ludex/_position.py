"""Stepping through a game."""

from __future__ import annotations

import contextlib
import operator
import os
import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _ludex
from ._errors import Error
from ._recipe import Step, replay
from ._result import Number
from ._stored import Reduced, reduced, restores

if TYPE_CHECKING:
    from ._game import Game

# The moves of the last step, after the steps before it. Positions share the beginnings of their plays.
Past: TypeAlias = "tuple[Past, tuple[str, ...]] | None"

# One move of a simultaneous step such as `row.hawk & column.dove`.
_PART_OF_STEP = re.compile(r"(?:`[^`]*`|[^`&])+")


class Position:
    """A position of a game, from `Game.start`. It never changes: `play` gives the next one.

    Moves are strings, as they are written in source. Players are numbered from 0, in the order of `Game.players`. Two
    positions of a game are equal if their variables and the turn are, whatever the players have perceived.
    """

    __slots__ = ("_inner", "_moves", "_origin", "_past", "_process")

    _origin: Game
    _past: Past
    _inner: _ludex.Position | None
    _process: int
    _moves: list[str] | None

    def __init__(self) -> None:
        raise TypeError("a position comes from `Game.start` or `Position.play`")

    @property
    def is_end(self) -> bool:
        """Whether the game has ended."""
        return self._native.is_end()

    @property
    def is_chance(self) -> bool:
        """Whether chance moves next."""
        return self._native.is_chance()

    @property
    def movers(self) -> list[int]:
        """The players on turn. There are none at the end, or at chance's turn."""
        return [maker for maker in dict.fromkeys(self._native.makers()) if maker is not None]

    @property
    def moves(self) -> list[str]:
        """The legal moves. If several players are on turn, each move starts with its player, as in "row.hawk"."""
        return self._legal().copy()

    def moves_of(self, player: int | str) -> list[str]:
        """Those of the `moves` that belong to a player, who is given by number or by name."""
        number = self._number_of(player)
        return [move for move, maker in zip(self._legal(), self._native.makers(), strict=True) if maker == number]

    @property
    def probabilities(self) -> list[Number] | None:
        """At chance's turn, the probability of each of the `moves`. Otherwise None."""
        return self._native.probabilities() if self.is_chance else None

    def play(self, *moves: str) -> Position:
        """The position after a move, or after one move by each player on turn. This one stays as it is."""
        native, legal = self._native, self._legal()
        if len(moves) == 1 and native.is_simultaneous():
            moves = tuple(part.strip() for part in _PART_OF_STEP.findall(moves[0]))
        places = [legal.index(move) if move in legal else self._find(move, turn) for turn, move in enumerate(moves)]
        step = tuple(legal[place] for place in sorted(places))
        try:
            return Position._at(self._origin, native.play(places), (self._past, step))
        except Error as error:
            error.add_note(f"in the step `{' & '.join(step)}`, {self._whereabouts()}")
            raise

    @property
    def payoff(self) -> list[Number] | None:
        """What each player is paid, with what they have `earned`. It is None until the game has ended."""
        return self._native.payoff(len(self._origin.players)) if self.is_end else None

    @property
    def earned(self) -> list[Number]:
        """What `earn` has paid each player since `Game.start`, with the game's `discount` applied."""
        return self._native.earned(len(self._origin.players))

    def information_set(self, player: int | str) -> Hashable:
        """A key for what a player knows. It is the same at just those positions that the player cannot tell apart."""
        return self._native.information_set(self._number_of(player))

    @property
    def history(self) -> list[str]:
        """The steps since `Game.start`, as they are written in source."""
        return [" & ".join(moves) for moves in self._steps()]

    @property
    def game(self) -> Game:
        """The game at this position, to ask questions of: `position.game.solve().best`."""
        origin = self._origin
        if self._past is None:
            return origin
        recipe = origin._recipe.then(Step("walk", self._steps(), {}))
        return origin._of(recipe, origin._settings, self._native.game(origin._call()))

    def __eq__(self, other: object) -> bool:
        return self._native == other._native if isinstance(other, Position) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._native)

    def __str__(self) -> str:
        """The turn and the variables, as the REPL's `:show` has them."""
        return re.sub(r"^after \.\.\.", lambda _: self._whereabouts(), str(self.game))

    def __repr__(self) -> str:
        return f"<ludex.Position of {self._origin.name}, {self._whereabouts()}>"

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(str(self))

    def __reduce__(self) -> Reduced:
        return reduced("position", self._origin, self._steps())

    @staticmethod
    def _at(origin: Game, native: _ludex.Position | None, past: Past) -> Position:
        position = object.__new__(Position)
        position._origin, position._past, position._moves = origin, past, None
        position._inner, position._process = native, os.getpid()
        return position

    @property
    def _native(self) -> _ludex.Position:
        """In another process, the play is made again."""
        if self._inner is None or self._process != os.getpid():
            self._inner, self._process = replay(self._origin._start(), self._steps()), os.getpid()
        return self._inner

    def _legal(self) -> list[str]:
        if self._moves is None:
            native = self._native
            moves = native.moves()
            if native.is_simultaneous():
                players = self._origin.players
                moves = [f"{players[maker or 0]}.{move}" for move, maker in zip(moves, native.makers(), strict=True)]
            self._moves = moves
        return self._moves

    def _find(self, move: str, turn: int) -> int:
        """The place of a move that is not written as in `moves`. Without its player, it is that of the next on turn."""
        if not isinstance(move, str):
            raise TypeError(f"a move is a string such as those of `moves`, and not {move!r}")
        movers = self.movers
        for text in [f"{self._origin.players[movers[turn]]}.{move}"] if turn < len(movers) else []:
            with contextlib.suppress(Error):
                return self._native.find(text)
        try:
            return self._native.find(move)
        except Error as error:
            legal = self._legal()
            advice = f"the moves are {', '.join(legal[:12])}{', ...' * (len(legal) > 12)}"
            raise Error(f"{error.message}; {advice if legal else 'the game has ended'}") from None

    def _number_of(self, player: int | str) -> int:
        players = self._origin.players
        for name in (player, f"`{player}`") if isinstance(player, str) else ():
            if name in players:
                return players.index(name)
        if isinstance(player, str) or not 0 <= operator.index(player) < len(players):
            raise Error(f"there is no player {player!r}; counting from 0, the players are {', '.join(players)}")
        return player

    def _steps(self) -> list[tuple[str, ...]]:
        steps, past = [], self._past
        while past is not None:
            past, moves = past
            steps.append(moves)
        return steps[::-1]

    def _whereabouts(self) -> str:
        history = self.history
        has_moved = any(step.kind in ("play", "walk", "input") for step in self._origin._recipe.steps)
        shown = ["..."] * (has_moved or len(history) > 12) + history[-12:]
        return f"after {'; '.join(shown)}" if shown else "at the start"


@restores("position")
def _restore_position(origin: Game, steps: list[tuple[str, ...]]) -> Position:
    past: Past = None
    for moves in steps:
        past = (past, moves)
    return Position._at(origin, None, past)
