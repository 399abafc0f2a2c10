"""Writes the keywords of a sweep as the library wants them."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from ._errors import Error
from ._recipe import Recipe, mentions

# Each name with its values, which may also be source such as "0..=1 by 0.1".
Sweep: TypeAlias = Mapping[str, Iterable[object]]

# The library's own limit, past which it refuses the sweep. An endless iterator is read no further.
MAX_VALUES = 100_000


def parameters(sweep: Sweep) -> list[tuple[str, str]]:
    if not isinstance(sweep, Mapping) or not all(isinstance(values, Iterable) for values in sweep.values()):
        raise TypeError("`sweep` maps each name to its values, as in {'n': range(1, 10)}")
    return [
        (name, values if isinstance(values, str) else _written(list(itertools.islice(values, MAX_VALUES + 1))))
        for name, values in sweep.items()
    ]


def _written(value: object) -> str:
    """A value as source. A string is source already."""
    if value is None or str(value) in ("True", "False"):
        return str(value).lower()
    if isinstance(value, str | numbers.Rational):
        return str(value)
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        # The last digits of a float are the noise of its arithmetic, as in 0.1 + 0.2.
        return str(Fraction(format(Decimal(str(value)), ".15g")))
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        parts = ", ".join(map(_written, value))
        return f"({parts})" if isinstance(value, tuple) else f"[{parts}]"
    raise Error(f"{value!r} cannot be a value of a sweep")


def origin(recipe: Recipe) -> tuple[str | None, list[str]]:
    """The game that a recipe chooses, unless that is the default, and the programs that it then plays."""
    programs: list[str] = []
    for kind, argument, _ in reversed(recipe.steps):
        if kind in ("use", "default"):
            return argument, programs
        if kind == "play":
            programs.insert(0, argument)
        elif kind == "walk":
            programs[:0] = map(" & ".join, argument)
        elif kind == "input" and mentions(argument, "use|play|assume|:goto|:load"):
            raise Error(
                "statements have chosen this game or its position, so its sweep needs `game`, and maybe `after`"
            )
    return None, programs
