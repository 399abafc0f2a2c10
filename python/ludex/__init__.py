"""Ludex is a language for describing games. Write the rules once, and ask who wins, how, and what the players know.

>>> import ludex
>>> ludex.load("std:kuhn").solve().value
[Fraction(-1, 18), Fraction(1, 18)]

`load`, `loads` and `matrix` make a `Game`. Each command of `ludex` is one of its methods, each flag a keyword, and each
JSON field an attribute of the `Result`. In IPython, importing the package adds the cell magic `%%ludex`.

For learners there are `Game.batch`, `ludex.openspiel.load(game)` and `ludex.pettingzoo.env(game)`.
"""

import sys as _sys
from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from . import _ludex
from ._errors import Diagnostic, Error, LimitError, LudexWarning
from ._files import check, fmt, run
from ._game import Game, load, loads
from ._matrix import matrix
from ._position import Position
from ._result import Picture, Result

if _TYPE_CHECKING:
    from . import openspiel as openspiel
    from . import pettingzoo as pettingzoo
    from ._batch import Arrays as Arrays
    from ._batch import Batch as Batch
else:

    def __getattr__(name: str) -> _Any:
        """What needs NumPy or an optional package is imported when it is first used."""
        if name in ("openspiel", "pettingzoo"):
            return _import_module(f".{name}", __name__)
        if name in ("Arrays", "Batch"):
            return getattr(_import_module("._batch", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), "Arrays", "Batch"})


__version__: str = _ludex.VERSION

__all__ = [
    "Diagnostic",
    "Error",
    "Game",
    "LimitError",
    "LudexWarning",
    "Picture",
    "Position",
    "Result",
    "check",
    "fmt",
    "load",
    "loads",
    "matrix",
    "run",
]


def load_ipython_extension(shell: _Any) -> None:
    """Adds `%%ludex`, with nothing declared yet. `%load_ext ludex` and `%reload_ext ludex` call this."""
    from ._magic import Cells

    shell.register_magic_function(Cells(shell.user_ns).ludex, "cell", "ludex")


if "IPython" in _sys.modules and (_shell := _sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
