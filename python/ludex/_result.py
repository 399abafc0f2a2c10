"""The answers to questions."""

from __future__ import annotations

import os
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from ._errors import Error
from ._stored import Reduced, reduced, restores

if TYPE_CHECKING:
    import pandas

    from ._question import Question

Number: TypeAlias = int | Fraction
Path: TypeAlias = str | os.PathLike[str]


def exact(text: str) -> Number:
    """Reads a whole number or a fraction. `int` alone refuses more than a few thousand digits."""
    above, _, below = text.partition("/")
    return Fraction(int(Decimal(above)), int(Decimal(below))) if below else int(Decimal(above))


@restores("record")
class Record(dict[str, Any]):
    """A dictionary whose keys are also attributes. A keyword such as `as` becomes `as_`."""

    def __getattr__(self, name: str) -> Any:
        for key in (name, name.removesuffix("_")):
            if key in self:
                return self[key]
        raise AttributeError(f"there is no field `{name}`; the fields are {', '.join(self) or 'none'}")

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self)]

    def __reduce__(self) -> Reduced:
        return reduced("record", list(self.items()))


@restores("result")
class Result(Record):
    """The answer of a command: a dictionary of its JSON fields, which are also attributes.

    Exact numbers are `int` or `Fraction`, and approximate ones are `float`. As a string, and in a notebook, it is what
    the command prints.
    """

    def __init__(self, fields: Iterable[tuple[str, Any]], text: str, drawing: Question | None = None) -> None:
        super().__init__(fields)
        self._text = text
        self._drawing = drawing

    def draw(self) -> Picture:
        """The phase portrait of `Game.evolve`, or the plot of a sweep."""
        if self._drawing is None:
            raise Error("only `evolve` and sweeps have a picture of their result; `Game.draw` draws a game")
        return self._drawing.picture(None)

    def to_pandas(self, *, exact: bool = False) -> pandas.DataFrame:
        """The `table` of a sweep as a DataFrame. Unless `exact`, fractions become floats, which pandas can plot."""
        import pandas

        if "table" not in self:
            raise Error("only the result of a sweep is a table")
        if exact:
            return pandas.DataFrame(self.table, columns=self.columns)
        rounded = [[float(cell) if isinstance(cell, Fraction) else cell for cell in line] for line in self.table]
        return pandas.DataFrame(rounded, columns=self.columns)

    def __str__(self) -> str:
        return self._text.rstrip("\n") or repr(self)

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{name}={value!r}' for name, value in self.items())})"

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(str(self))

    def __reduce__(self) -> Reduced:
        return reduced("result", list(self.items()), self._text, self._drawing)


@restores("picture")
class Picture(Result):
    """A picture, which shows itself in a notebook. Its fields are those of `ludex draw`."""

    def __init__(self, fields: Iterable[tuple[str, Any]], drawing: Question, svg: str | None) -> None:
        super().__init__(fields, "", drawing)
        self._question = drawing
        self._svg = svg

    @property
    def svg(self) -> str:
        """The picture as the text of an SVG file."""
        if self._svg is None:
            self._svg = self.draw().svg
        return self._svg

    def save(self, output: Path) -> None:
        """Writes the picture. The suffix chooses the format: `.svg`, `.html`, `.dot` or `.tex`."""
        self._question.picture(output)

    def __repr__(self) -> str:
        return f"<ludex.Picture from `{self._question.command}`>"

    def _repr_svg_(self) -> str | None:
        return self._svg

    def __reduce__(self) -> Reduced:
        return reduced("picture", list(self.items()), self._question, self._svg)
