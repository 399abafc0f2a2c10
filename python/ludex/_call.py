"""One call into the native code: its limits, and what it prints, warns of and asks meanwhile."""

from __future__ import annotations

import functools
import operator
import os
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias, TypedDict

from . import _ludex, _progress
from ._errors import Diagnostic, Error, LudexWarning

# Each file that was read, under the name that was used for it, with its real path and its contents.
Files: TypeAlias = dict[str, tuple[str, bytes]]

# No result depends on the number of threads, and the system may refuse to start more.
MAX_THREADS = 1024
# What `decimal=True` shows, as `--decimal` does.
DIGITS = 4


class Settings(TypedDict, total=False):
    """The keywords that bound a call, or say what it shows. Those of `load` hold for every call on the game."""

    threads: int | None
    memory: int | str | None
    timeout: float | None
    progress: bool | None
    decimal: int | bool | None


class Resources(Settings, total=False):
    """The keywords that say how the work is done."""

    engine: Literal["jit", "interp"] | None
    sets: Literal["explicit", "symbolic"] | None


class Options(Resources, total=False):
    """The keywords of `load`, and of every question."""

    game: str | None
    after: str | None


def refuse_unknown(keywords: Mapping[str, object], known: frozenset[str]) -> None:
    for name in keywords.keys() - known:
        raise TypeError(f"got an unexpected keyword argument {name!r}")


def settings_in(options: Settings) -> Settings:
    """The settings that are among some options, checked and as plain values."""
    settings = Settings()
    if (threads := options.get("threads")) is not None:
        if operator.index(threads) < 1:
            raise Error(f"`threads` cannot be {threads}; it is a number from 1 up")
        settings["threads"] = min(int(threads), MAX_THREADS)
    if (memory := options.get("memory")) is not None:
        settings["memory"] = _ludex.parse_size(memory if isinstance(memory, str) else f"{memory:f}")
        if settings["memory"] is None:
            raise Error(f"`memory` cannot be {memory!r}; it is a number of bytes above 0, or a size such as '4G'")
    if (timeout := options.get("timeout")) is not None:
        if not float(timeout) > 0:
            raise Error(f"`timeout` cannot be {timeout}; it is a number of seconds above 0")
        settings["timeout"] = float(timeout)
    if (progress := options.get("progress")) is not None:
        settings["progress"] = bool(progress)
    if (decimal := options.get("decimal")) is not None:
        if not 0 <= operator.index(decimal) <= 255:
            raise Error(f"`decimal` cannot be {decimal}; it is a number of digits up to 255")
        settings["decimal"] = None if decimal is False else DIGITS if decimal is True else int(decimal)
    return settings


@functools.lru_cache(maxsize=1)
def _default_memory(_second: int) -> int | None:
    """Asking the system takes longer than many a call, so one answer serves for a second."""
    return _ludex.default_memory()


class Call:
    """What `python/src/call.rs` reads before some work, and calls back during it on the caller's thread."""

    def __init__(self, settings: Settings, output: Callable[[str], object] = print, *, warns: bool = True) -> None:
        self.threads = settings.get("threads")
        self.memory = settings.get("memory") or _default_memory(int(time.monotonic()))
        self.timeout = settings.get("timeout")
        self.decimal = settings.get("decimal")
        # These are read in place of the files on disk. Those that the work does read from disk are added.
        self.files: Files = {}
        # Whether a file that the work would write is put in `kept` instead.
        self.keeps_output = False
        self.kept = b""
        self._output = output
        self._warns = warns
        self._wants_progress = settings.get("progress")
        self._gauge: _progress.Line | _progress.Bar | None = None

    def print(self, line: str) -> None:
        self.finish()
        self._output(line)

    def show(self, diagnostic: Diagnostic) -> None:
        self.finish()
        if diagnostic.kind != "warning":
            print(diagnostic, file=sys.stderr)
        elif self._warns:
            warnings.warn(str(diagnostic).removeprefix("warning: "), LudexWarning, stacklevel=_depth_in_package())

    def read(self, prompt: str) -> str | None:
        self.finish()
        try:
            return input(prompt)
        except EOFError:
            return None

    def clear(self) -> None:
        """Hides one person's secrets from the next."""
        if ipython := _progress.notebook():
            ipython.display.clear_output()
        elif sys.stdout.isatty():
            print("\x1b[H\x1b[2J\x1b[3J", end="", flush=True)

    def advance(self, activity: str, done: int, total: int | None, unit: str, seconds: int) -> None:
        self._gauge = self._gauge or _progress.gauge(self._wants_progress)
        if self._gauge:
            count = f"{done:,} of {total:,}" if total else f"{done:,}"
            self._gauge.show(f"{activity}: {count} {unit}, {seconds} s", min(done / total, 1) if total else None)

    def finish(self) -> None:
        """Takes the progress off the screen."""
        if self._gauge:
            self._gauge.clear()
        self._gauge = None


def _depth_in_package() -> int:
    """The `stacklevel` at which the caller's warning names the user's own line."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, depth = frame.f_back, depth + 1
    return depth
