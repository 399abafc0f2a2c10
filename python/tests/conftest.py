"""What the tests share."""

import os
import pathlib
import signal
import subprocess
import sys
from collections.abc import Callable

import pytest

import ludex

Command = Callable[..., subprocess.CompletedProcess[str]]

# A job that a script starts in the background ignores Ctrl-C, and so would all that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def folder(tmp_path: pathlib.Path, monkeypatch: pytest.MonkeyPatch) -> pathlib.Path:
    """Each test has an empty working directory, and the processes that it starts import the package that it tests."""
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(ludex.__path__[0]))
    monkeypatch.setenv("LUDEX_HISTORY", "")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command() -> Command:
    def run(*words: str, typed: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, "-m", "ludex", *words],
            input=typed,
            capture_output=True,
            text=True,
            check=False,
            timeout=120,
        )

    return run


@pytest.fixture
def nim() -> ludex.Game:
    return ludex.load("std:nim", game="Nim([1, 2])")


@pytest.fixture
def large() -> ludex.Game:
    """A game whose positions no test could finish counting."""
    return ludex.load("std:connect_four", sets="explicit", engine="interp", threads=1, timeout=120)
