"""The commands that take a whole source, and no game."""

import sys
from typing import Unpack

from ._call import Call, Resources, refuse_unknown
from ._errors import Error
from ._game import Game
from ._result import Path, Result


def run(source: Path | None = None, *, text: str | None = None, **resources: Unpack[Resources]) -> Result:
    """Runs the statements of a file or of some `text`. Gives the lines that they print as `output`.

    An `assert` that fails raises `Error`, whose `partial` has the output up to there.
    """
    lines: list[str] = []
    try:
        _ask("run", source, text, resources, lines)
    except Error as error:
        error.partial = Result([("output", lines)], "\n".join(lines))
        raise
    return Result([("output", lines)], "\n".join(lines))


def check(source: Path | None = None, *, text: str | None = None, **resources: Unpack[Resources]) -> None:
    """Parses and type-checks a file or some `text`, and raises `Error` with all that is wrong. It runs nothing."""
    _ask("check", source, text, resources, [])


def fmt(source: Path | None = None, *, text: str | None = None, check: bool = False) -> Result:
    """Lays out a file in place, and lists it in `changed` if it did change. Some `text` comes back as `text`.

    With `check` it writes nothing, and raises `Error` at the first place that would change.
    """
    return _ask("fmt", source, text, Resources(), [], check=check)


def _ask(
    command: str, source: Path | None, text: str | None, resources: Resources, lines: list[str], **flags: object
) -> Result:
    refuse_unknown(resources, Resources.__optional_keys__)
    if (source is None) == (text is None):
        raise TypeError(f"`{command}` takes either a file or `text`")
    if source == "-":
        text = sys.stdin.read()
    game = Game._blank(resources)
    return game._loaded.ask(Call(game._settings, lines.append), command, {"source": source, "text": text, **flags})
