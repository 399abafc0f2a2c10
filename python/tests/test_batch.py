"""Batches, as NumPy sees them. The Rust tests compare them with the interpreter."""

import os
import threading
from typing import Any

import learners
import numpy
import pyspiel
import pytest

import ludex


def test_connect_four_plays_as_openspiels_does() -> None:
    batch, game = ludex.load("std:connect_four").batch(70, seed=1), pyspiel.load_game("connect_four")
    states = [game.new_initial_state() for _ in range(len(batch))]
    for _ in range(45):
        actions = batch.sample()
        shown = batch.step(actions)
        discs = batch.parts(shown.observations)["disc"]
        for play, state in enumerate(states):
            state.apply_action(actions[play])
            assert (shown.rewards[play].tolist(), shown.terminated[play]) == (state.returns(), state.is_terminal())
            if state.is_terminal():
                state = states[play] = game.new_initial_state()
            assert (shown.players[play], shown.legal[play].tolist()) == (
                state.current_player(),
                state.legal_actions_mask(),
            )
            rows = str(state).split()[::-1]
            assert discs[play].tolist() == [[[row[x] == mark for row in rows] for x in range(7)] for mark in "xo"]


def test_arrays_have_an_axis_for_the_players_only_if_they_move_at_once() -> None:
    for source, seats, actions in ("std:kuhn", (5,), 2), ("std:goofspiel", (5, 2), 4):
        batch = ludex.load(source).batch(5)
        shown = batch.step(batch.sample())
        size = sum(numpy.prod(shape) for shape in batch.shapes.values())
        assert [array.shape for array in shown] == [(*seats, size), (*seats, actions), seats, (5, 2), (5,), (5,)]
        assert [array.dtype.name for array in shown] == ["bool", "bool", "uint32", "float32", "bool", "bool"]
        assert isinstance(batch, ludex.Batch) and isinstance(shown, ludex.Arrays)
        assert all(getattr(batch, name) is array for name, array in shown._asdict().items())
        assert all(numpy.shares_memory(part, shown.observations) for part in batch.parts(shown.observations).values())


def run(batch: ludex.Batch) -> list[Any]:
    return [[array.tolist() for array in steps] for steps in [batch.step(batch.sample()) for _ in range(6)]]


def test_a_seed_repeats_a_batch_whatever_the_threads() -> None:
    leduc = ludex.load("std:leduc")
    batch = leduc.batch(100, threads=1)
    first = run(batch)
    assert run(leduc.batch(100, seed=batch.seed, threads=3)) == first != run(batch)
    batch.reset(batch.seed)
    assert run(batch) == first


def test_sampled_actions_are_uniform_over_the_legal_ones() -> None:
    batch = ludex.load("std:tic_tac_toe", after="mark((1, 1))").batch(4000, seed=1)
    counts = numpy.bincount(batch.sample(), minlength=9)
    assert counts[4] == 0 and abs(numpy.delete(counts, 4) - 500).max() < 90


def test_the_last_position_can_be_shown_before_the_next_play() -> None:
    batch = learners.odd("Circle").batch(2, horizon=1, restart="next_step")
    shown = batch.step([0, 1])
    assert (shown.truncated.tolist(), shown.terminated.tolist()) == ([True, False], [False, True])
    assert batch.parts(shown.observations)["at"].argmax(axis=1).tolist() == [1, 0] and not shown.legal.any()
    shown = batch.step([9, 9])
    assert shown.legal.all() and not shown.rewards.any() and not shown.terminated.any()


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ([0, 4], ludex.Error, r"cannot play action 4, `mark\(\(1, 1\)\)`, here(.|\n)*play 1 of the batch"),
        ([0, -1], ludex.Error, "no action -1"),
        ([[0], [1]], ludex.Error, r"the shape \(2,\), not \(2, 1\)"),
        ([0.0, 1.0], TypeError, "integers, not float64"),
    ],
)
def test_bad_actions_change_nothing(actions: Any, error: type[Exception], message: str) -> None:
    batch = ludex.load("std:tic_tac_toe").batch(2)
    batch.step([4, 4])
    with pytest.raises(error, match=message):
        batch.step(actions)
    assert batch.step(numpy.arange(4, dtype=">u2")[::2]).legal.sum(axis=1).tolist() == [7, 7]


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"n": 10**13}, ludex.LimitError, "a batch of 10000000000000 plays needs"),
        ({"n": 10**6, "memory": "100M"}, ludex.LimitError, "more memory than there is"),
        ({"n": 1, "recall": 10**7}, ludex.LimitError, "ask for less `recall`"),
        ({"n": 0}, ludex.Error, "`n` cannot be 0"),
        ({"n": 1, "seed": -1}, ludex.Error, "`seed` cannot be -1"),
        ({"n": 1, "horizon": 0}, ludex.Error, "`horizon` cannot be 0"),
        ({"n": 1, "restart": "never"}, ludex.Error, "`restart` cannot be 'never'"),
        ({"n": 1, "after": "any"}, ludex.Error, "needs one position"),
    ],
)
def test_bad_batches_are_refused(keywords: dict[str, Any], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        ludex.load("std:kuhn").batch(**keywords)


def test_a_step_releases_the_gil() -> None:
    batch = ludex.load("std:go", game="Go(9, 9)").batch(500, threads=1)
    worker = threading.Thread(target=batch.step, args=(batch.sample(),))
    worker.start()
    # The native batch is borrowed just while it steps, so only a thread that runs meanwhile can find it so.
    with pytest.raises(RuntimeError, match="borrowed"):
        while worker.is_alive():
            batch._native.arrays()
    worker.join()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_batch_is_refused_after_a_fork() -> None:
    batch = ludex.load("std:kuhn").batch(2)
    if (child := os.fork()) == 0:
        try:
            batch.reset()
        except ludex.Error as error:
            os._exit("make it in this process" not in str(error))
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def test_games_with_many_players_have_a_seat_for_each() -> None:
    batch = learners.odd("Crowd(70)").batch(2)
    for turn in range(3):
        assert batch.legal.any(axis=2).tolist() == [[player % 2 == turn % 2 for player in range(70)]] * 2
        batch.step(numpy.zeros((2, 70), int))
    assert batch.rewards.tolist() == [[105 * player for player in range(70)]] * 2
