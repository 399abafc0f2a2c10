"""Ctrl-C, progress, threads and forks."""

import concurrent.futures
import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator

import pytest

import ludex


@contextlib.contextmanager
def ctrl_c_after(seconds: float) -> Iterator[None]:
    """The timer is Python's own, so it fires only if the call has released the GIL."""
    timer = threading.Timer(seconds, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        timer.cancel()


@contextlib.contextmanager
def busy(game: ludex.Game, seconds: float) -> Iterator[None]:
    """Another thread works on the game until its time is up."""
    with concurrent.futures.ThreadPoolExecutor() as pool:
        counting = pool.submit(game.count, timeout=seconds)
        time.sleep(seconds / 4)
        yield
        assert isinstance(counting.exception(), ludex.LimitError)


def test_ctrl_c_leaves_the_game_usable(large: ludex.Game) -> None:
    for work in (large.count, large.solve, lambda: large.playout(10**12)):
        with ctrl_c_after(0.2):
            work()
        assert large.count(depth=3).plays == 343


def test_ctrl_c_stops_work_that_prints_all_the_time() -> None:
    # Loops over constants would be refused as too long, so these take their length from a query.
    script = "import nim\nuse Nim([1])\nlet many = 5000 * positions(true)\n"
    with ctrl_c_after(0.3):
        ludex.run(text=script + "for a in 0..many { for b in 0..many { print a * b } }", timeout=120)


def test_ctrl_c_while_waiting_stops_no_other_threads_call(large: ludex.Game) -> None:
    with busy(large, 1), ctrl_c_after(0.1):
        large.solve()


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a named pipe")
def test_a_read_that_blocks_is_left_behind() -> None:
    os.mkfifo("silent.game")
    with pytest.raises(ludex.LimitError, match="time limit"):
        ludex.load("silent.game", timeout=0.1)
    os.close(os.open("silent.game", os.O_WRONLY))


@pytest.mark.parametrize("wanted", [True, None])
def test_progress_shows_and_is_cleared(large: ludex.Game, capsys: pytest.CaptureFixture[str], wanted: bool) -> None:
    with pytest.raises(ludex.LimitError):
        large.playout(10**12, timeout=1.5 if wanted else 0.6, progress=wanted)
    shown = capsys.readouterr().err
    assert ("of 1,000,000,000,000" in shown and shown.split("\r")[-2].isspace()) if wanted else not shown


def test_threads_share_a_game() -> None:
    game = ludex.load("std:nim", game="Nim([6, 6])")

    def work(taken: int) -> tuple[list[int], list[str]]:
        later = game.after(f"take(0, {taken})") if taken % 2 else game.start.play(f"take(0, {taken})").game
        return later.eval("pile"), later.solve().best

    amounts = [1, 2, 3, 4, 5, 6] * 5
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, amounts)) == [([6 - taken, 6], [f"take(1, {taken})"]) for taken in amounts]


def test_positions_step_while_another_thread_runs_out_of_time(large: ludex.Game) -> None:
    start, deadline = large.start, time.monotonic() + 0.8
    with busy(large, 0.4):
        while time.monotonic() < deadline:
            assert len(start.play(start.moves[3]).moves) == 7


@pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_during_a_call_can_use_the_game(large: ludex.Game) -> None:
    position = large.start.play(large.start.moves[0])

    def child() -> None:
        assert position.play(position.moves[0]).game.count(depth=2).plays == 49
        with pytest.raises(ludex.LimitError):
            large.count(timeout=0.1)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    with busy(large, 0.4):
        process.start()
    process.join(60)
    assert process.exitcode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_an_idle_game_keeps_no_thread() -> None:
    before = len(os.listdir("/proc/self/task"))
    games = [ludex.load("std:nim", timeout=60) for _ in range(10)]
    deadline = time.monotonic() + 30
    while len(os.listdir("/proc/self/task")) > before:
        assert time.monotonic() < deadline, f"{len(games)} games keep threads"
        time.sleep(0.01)
