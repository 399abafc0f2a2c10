"""Makes a game of arrays of payoffs, by way of Gambit's format for them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, Unpack

from ._call import Options
from ._errors import Error
from ._game import Game, loads


def matrix(
    *payoffs: Any,
    players: Sequence[str] | None = None,
    moves: Sequence[Iterable[object]] | None = None,
    **options: Unpack[Options],
) -> Game:
    """The game in which all players move at once, from an array of payoffs for each player, with an axis for each.

    An array is nested lists, a NumPy array or a DataFrame. One table alone is a zero-sum game. A float stands for the
    decimal that it prints as, so 0.1 is 1/10; write a third as a Fraction, or as "1/3".

    `players` names the players, and `moves` holds a list of labels for each. By default they are those of a DataFrame,
    or else `m0`, `m1` and so on. The other keywords are those of `load`.
    """
    import numpy

    if not payoffs:
        raise TypeError("`matrix` takes an array of payoffs for each player")
    frames = [table for table in payoffs if hasattr(table, "columns") and hasattr(table, "index")]
    axes = [[list(frame.index), list(frame.columns)] for frame in frames]
    if any(own != axes[0] for own in axes):
        raise Error("the tables must have the same rows and the same columns, in the same order")
    # As objects, the numbers of a list keep their own types.
    arrays = [numpy.asanyarray(own, dtype=None if hasattr(own, "__array__") else object) for own in payoffs]
    shape = arrays[0].shape
    cells = [_cells(array, number) for number, array in enumerate(arrays, 1)]
    if len(arrays) == 1 and len(shape) == 2:
        cells.append([-cell for cell in cells[0]])
    if any(array.shape != shape for array in arrays) or len(shape) != len(cells) or 0 in shape:
        shapes = " and ".join(str(array.shape) for array in arrays)
        raise Error(f"the arrays must have one shape, with an axis for each player and no empty one, and not {shapes}")

    if players is None:
        players = ["row", "column"] if len(shape) == 2 else [f"p{number}" for number in range(len(shape))]
    if moves is None:
        moves = axes[0] if axes else [[f"m{number}" for number in range(length)] for length in shape]
    if len(moves) != len(shape):
        raise Error(f"`moves` must have a list of labels for each of the {len(shape)} players")
    names = _labels(players, len(shape), "players")
    labels = " ".join(_labels(own, length, "moves") for own, length in zip(moves, shape, strict=True))
    numbers = "\n".join(" ".join(map(str, cell)) for cell in zip(*cells, strict=True))
    return loads(f'NFG 1 R "" {names} {{ {labels} }}\n{numbers}\n', **options)


def _cells(array: Any, number: int) -> list[int | Fraction]:
    """The payoffs in Gambit's order, in which the first player's move changes most often."""
    cells: list[int | Fraction] = []
    for cell in array.T.flat:
        try:
            text = str(cell)
            cells.append(int(cell) if text in ("True", "False") or text.lstrip("-").isdigit() else Fraction(text))
        except (ValueError, ZeroDivisionError):
            import numpy

            place = [int(index) for index in numpy.unravel_index(len(cells), array.shape, order="F")]
            cause = "its rows differ in length" if isinstance(cell, list | tuple) else f"{cell} is not a finite number"
            raise Error(f"array {number} has no payoff at {place}: {cause}") from None
    return cells


def _labels(given: Iterable[object], count: int, what: str) -> str:
    labels = [str(label) for label in given]
    if isinstance(given, str) or len(labels) != count or len(set(labels)) != count:
        raise Error(f"`{what}` needs a list of {count} different labels, and not {given!r}")
    return "{ " + " ".join('"' + label.replace("\\", "\\\\").replace('"', '\\"') + '"' for label in labels) + " }"
