"""Shows how far a long call has come: as a line on a terminal, or as a bar in a notebook."""

import html
import os
import shutil
import sys
from typing import Any


def notebook() -> Any:
    """IPython, if this is one of its kernels."""
    ipython = sys.modules.get("IPython")
    return ipython if ipython and hasattr(ipython.get_ipython(), "kernel") else None


class Line:
    """A line on standard error, which is written over."""

    def __init__(self) -> None:
        self.width = 0

    def show(self, text: str, share: float | None) -> None:
        bar = "" if share is None else f"[{'=' * round(20 * share):20}] "
        text = (bar + text)[: shutil.get_terminal_size().columns - 3]
        print(f"\r{text:{self.width}}", end="\r", file=sys.stderr, flush=True)
        self.width = len(text)

    def clear(self) -> None:
        self.show("", None)


class Bar:
    """An output of a notebook's cell, which is updated."""

    def __init__(self) -> None:
        self.handle = notebook().display.display({"text/plain": ""}, raw=True, display_id=True)

    def show(self, text: str, share: float | None) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        shown = {"text/plain": text, "text/html": f"<progress{value}></progress> {html.escape(text)}"}
        self.handle.update(shown, raw=True)

    def clear(self) -> None:
        self.handle.update({"text/plain": ""}, raw=True)


def gauge(wanted: bool | None) -> Line | Bar | None:
    """Where to show progress. Unless the user has chosen, it is shown only where a person watches."""
    if wanted is not False and notebook():
        return Bar()
    is_watched = sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return Line() if (is_watched if wanted is None else wanted) else None
