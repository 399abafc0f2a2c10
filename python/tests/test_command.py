"""What is particular to the command when Python starts it. The suite in `tests` has all else."""

import importlib.metadata
import json
import os
import pathlib
import select
import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import pytest
from conftest import Command

import ludex

LUDEX = [sys.executable, "-m", "ludex"]
LONG = "import connect_four\nuse ConnectFour\nprint 1001\nprint solve().value"
on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals or a pseudo-terminal")


def read_until(descriptor: int, wanted: bytes) -> bytes:
    seen, deadline = b"", time.monotonic() + 60
    while wanted not in seen:
        assert select.select([descriptor], [], [], max(deadline - time.monotonic(), 0))[0], seen
        more = os.read(descriptor, 4096)
        assert more, seen
        seen += more
    return seen


@pytest.mark.skipif("site-packages" not in ludex.__file__, reason="the package is not installed")
def test_the_wheel_installs_the_command_and_the_types() -> None:
    script = shutil.which("ludex", path=sysconfig.get_path("scripts"))
    shown = subprocess.run([script, "--version"], capture_output=True, text=True, check=False).stdout
    assert shown.split() == ["ludex", ludex.__version__] == ["ludex", importlib.metadata.version("ludex")]
    assert {"py.typed", "_ludex.pyi"} <= set(os.listdir(ludex.__path__[0]))


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("eval std:nim pile", 0),
        ("run -", 1),
        ("solve", 2),
        ("count std:connect_four --sets explicit --timeout 0.2", 3),
        ("count std:connect_four --sets explicit --memory 10M", 3),
    ],
)
def test_exit_codes(command: Command, line: str, code: int) -> None:
    run = command(*line.split(), typed="assert false")
    assert (run.returncode, run.stderr.startswith("error: ")) == (code, code != 0)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere `ulimit -v` may do nothing")
def test_memory_that_the_system_refuses_is_a_limit() -> None:
    pathlib.Path("huge.game").write_text("def corner(a: array[33000000] of bool) = a[0]\nprint corner(true)")
    words = ["sh", "-c", 'ulimit -v 1000000; exec "$@"', "sh", *LUDEX, "run", "huge.game", "--memory", "100G"]
    run = subprocess.run(words, capture_output=True, text=True, check=False, timeout=120)
    assert (run.returncode, "the system has no memory" in run.stderr) == (3, True)


@on_unix
def test_a_name_need_not_be_unicode(command: Command) -> None:
    run = command("check", os.fsdecode(b"caf\xe9.game"))
    assert (run.returncode, "no such file" in run.stderr) == (2, True)


@on_unix
def test_ctrl_c_ends_a_command() -> None:
    pathlib.Path("long.game").write_text(LONG)
    with subprocess.Popen([*LUDEX, "run", "long.game", "--timeout", "60"], stdout=subprocess.PIPE) as process:
        read_until(process.stdout.fileno(), b"1001")
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT


@on_unix
def test_ctrl_c_keeps_the_repl(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TERM", "dumb")
    pathlib.Path("long.game").write_text(LONG)
    ours, theirs = os.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([*LUDEX, "long.game", "--timeout", "60"], **streams) as process:
        try:
            read_until(ours, b"1001")
            process.send_signal(signal.SIGINT)
            read_until(ours, b"interrupted")
            os.write(ours, b"6 * 7\n:quit\n")
            read_until(ours, b"42")
            assert process.wait(60) == 0
        finally:
            process.kill()


@on_unix
def test_the_language_server_starts_its_workers() -> None:
    document = {"uri": pathlib.Path("a.game").resolve().as_uri(), "languageId": "ludex", "version": 1}
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document | {"text": "print nonsense\n"}}},
    ]
    with subprocess.Popen([*LUDEX, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for message in messages:
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        read_until(process.stdout.fileno(), b"unknown name `nonsense`")
