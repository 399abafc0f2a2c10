"""The format of pickles: a call of `restore` with a version, the name of a kind, and that kind's plain data.

Stored pickles name this module and that function, so neither may move. A change to any kind's data needs a new version,
and a maker that still reads the old one.
"""

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

VERSION = 1

Reduced = tuple[Callable[..., Any], tuple[Any, ...]]
Maker = TypeVar("Maker", bound=Callable[..., Any])

_makers: dict[str, Callable[..., Any]] = {}


def restores(kind: str) -> Callable[[Maker], Maker]:
    """Marks the function or class that makes a kind of object from its data."""

    def register(maker: Maker) -> Maker:
        _makers[kind] = maker
        return maker

    return register


def reduced(kind: str, *data: object) -> Reduced:
    """What `__reduce__` returns."""
    return restore, (VERSION, kind, *data)


def restore(version: int, kind: str, *data: object) -> Any:
    # The modules for other libraries mark their kinds only once they are imported.
    if (module := kind.partition(" ")[0]) in ("openspiel", "pettingzoo"):
        importlib.import_module(f"ludex.{module}")
    if version > VERSION or kind not in _makers:
        from ._errors import Error

        raise Error(f"a later release of Ludex pickled this {kind}, in version {version} of the format; upgrade Ludex")
    return _makers[kind](*data)
