"""How a game was made: enough to make it again in another process, without its files."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _ludex
from ._call import Call, Files, Settings
from ._errors import Error


class Step(NamedTuple):
    """One change to a session. Pickles hold its `kind`, so those names stay."""

    kind: str
    argument: Any
    files: Files


def mentions(source: str, keywords: str) -> bool:
    """Whether a statement of some source may start with one of the keywords, which are joined by `|`."""
    return bool(re.search(rf"(^|[;{{}}])\s*({keywords})\b", re.sub("//.*", "", source), re.MULTILINE))


def _use_default(game: _ludex.Game, call: Call, name: str | None) -> _ludex.Game:
    """Uses the game of this name, or else the last. If it needs arguments, `game=` or `sweep=` may give them later."""
    try:
        return game.use_default_game(call) if name is None else game.use_game(call, name)
    except Error as error:
        if any(" missing; it is called as " in note for note in error.notes):
            return game
        raise


def _walk(game: _ludex.Game, call: Call, steps: list[tuple[str, ...]]) -> _ludex.Game:
    return replay(game.position(call), steps).game(call)


def replay(position: _ludex.Position, steps: list[tuple[str, ...]]) -> _ludex.Position:
    for moves in steps:
        position = position.play([position.find(move) for move in moves])
    return position


_KINDS: dict[str, Callable[[_ludex.Game, Call, Any], _ludex.Game]] = {
    "file": _ludex.Game.declare_file,
    "text": _ludex.Game.declare_text,
    "use": _ludex.Game.use_game,
    "default": _use_default,
    "play": _ludex.Game.play,
    "input": _ludex.Game.submit,
    "walk": _walk,
}


def take(game: _ludex.Game, call: Call, kind: str, argument: object) -> tuple[_ludex.Game, Step]:
    """Takes a step for the first time, and notes the files that it reads."""
    changed = _KINDS[kind](game, call, argument)
    # Every system reads `/` in a path, so a pickle from Windows opens elsewhere.
    files = {path.replace(os.sep, "/"): file for path, file in call.files.items()}
    return changed, Step(kind, str(argument).replace(os.sep, "/") if kind == "file" else argument, files)


class Recipe(NamedTuple):
    engine: str | None
    sets: str | None
    steps: tuple[Step, ...] = ()

    def then(self, step: Step) -> Recipe:
        return self._replace(steps=(*self.steps, step))

    def follow(self, settings: Settings) -> _ludex.Game:
        """Takes the steps in a new session. What they print and warn of was shown the first time."""
        game = _ludex.Game({"engine": self.engine, "sets": self.sets})
        for step in self.steps:
            call = Call(settings, lambda _line: None, warns=False)
            call.files = dict(step.files)
            call.keeps_output = True
            game = _KINDS[step.kind](game, call, step.argument)
        return game
