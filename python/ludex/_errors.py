"""Errors and warnings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING

from ._stored import Reduced, reduced, restores

if TYPE_CHECKING:
    from ._result import Result


@restores("diagnostic")
@dataclass(frozen=True)
class Diagnostic:
    """One error or warning. As a string it is what the command prints, with the source underlined.

    `kind` is "error", "limit", "warning", or "refuted" for an `assert` that failed. Lines and columns count from 1, and
    are None if the cause lies in no source. `notes` hold advice, and the play that led to the trouble.
    """

    kind: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    notes: tuple[str, ...] = ()
    _text: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        return self._text.rstrip() or f"error: {self.message}"

    def __reduce__(self) -> Reduced:
        return reduced("diagnostic", *astuple(self))


class Error(Exception):
    """Bad input, a rule that failed during play, or an `assert` that failed.

    `message`, `file`, `line`, `column` and `notes` are those of the first of the `diagnostics`. `partial` holds what
    had been found or printed before the failure, if anything.
    """

    __module__ = "ludex"

    def __init__(self, cause: str | Sequence[Diagnostic], partial: Result | None = None) -> None:
        kind = "limit" if isinstance(self, LimitError) else "error"
        self.diagnostics = [Diagnostic(kind, cause)] if isinstance(cause, str) else list(cause)
        first = self.diagnostics[0]
        self.message = first.message
        self.file = first.file
        self.line = first.line
        self.column = first.column
        self.notes = list(first.notes)
        self.partial = partial
        super().__init__("\n\n".join(map(str, self.diagnostics)).removeprefix("error: "))

    def __reduce__(self) -> Reduced:
        return reduced("error", self.diagnostics, self.partial)


class LimitError(Error):
    """A limit of time, memory or size was reached. The game can still be used."""

    __module__ = "ludex"


class LudexWarning(UserWarning):
    """The source probably means something else than it says, or an answer needs care."""

    __module__ = "ludex"


@restores("error")
def error_of(diagnostics: Sequence[Diagnostic], partial: Result | None) -> Error:
    return (LimitError if diagnostics[0].kind == "limit" else Error)(diagnostics, partial)
