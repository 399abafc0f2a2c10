"""Ludex is a language for describing games. Write the rules once, and ask who wins, how, and what the players know.

>>> import ludex
>>> ludex.load("std:kuhn").solve().value
[Fraction(-1, 18), Fraction(1, 18)]

`load`, `loads` and `matrix` make a `Game`. Each command of `ludex` is one of its methods, each flag a keyword, and each
JSON field an attribute of the `Result`. In IPython, `%load_ext ludex` adds the cell magic `%%ludex`.
"""

from typing import Any as _Any

from . import _ludex
from ._errors import Diagnostic, Error, LimitError, LudexWarning
from ._files import check, fmt, run
from ._game import Game, load, loads
from ._matrix import matrix
from ._position import Position
from ._result import Picture, Result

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
    """Called by `%load_ext ludex`."""
    from ._magic import Cells

    shell.register_magic_function(Cells(shell.user_ns).ludex, "cell", "ludex")
