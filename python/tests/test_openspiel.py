"""Games in OpenSpiel, against its own tests, algorithms and games."""

import pickle
import subprocess
import sys
from typing import Any

import learners
import numpy
import pyspiel
import pytest
from open_spiel.python import observation, policy, rl_environment
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability, mcts, minimax

import ludex
import ludex.openspiel


def uniform_worth(game: Any) -> list[float]:
    uniform = policy.UniformRandomPolicy(game)
    return list(expected_game_score.policy_value(game.new_initial_state(), [uniform] * game.num_players()))


@pytest.mark.parametrize("entry", learners.GAMES, ids=learners.name)
def test_games_pass_the_random_simulations(entry: learners.Entry) -> None:
    game = ludex.openspiel.load(learners.load(entry), horizon=entry[2])
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_cfr_finds_the_value_of_kuhn_poker() -> None:
    game = ludex.openspiel.load(ludex.load("std:kuhn"))
    solver = cfr.CFRSolver(game)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    average = solver.average_policy()
    assert len(average.states) == 12
    value = expected_game_score.policy_value(game.new_initial_state(), [average] * 2)
    assert value == pytest.approx([-1 / 18, 1 / 18], abs=1e-3)
    assert exploitability.exploitability(game, average) < 0.01


@pytest.mark.parametrize("is_converted", [False, True])
def test_cfr_in_cpp_runs_just_as_on_openspiels_own_kuhn_poker(is_converted: bool) -> None:
    kuhn = ludex.load("std:kuhn")
    gaps = []
    for game in (
        ludex.openspiel.load(learners.converted(kuhn, "kuhn.efg") if is_converted else kuhn),
        pyspiel.load_game("kuhn_poker"),
    ):
        solver = pyspiel.CFRPlusSolver(game)
        for _ in range(10):
            solver.evaluate_and_update_policy()
        gaps.append(pyspiel.nash_conv(game, solver.average_policy()))
    assert gaps[0] == pytest.approx(gaps[1])


def test_returns_are_what_plays_are_worth() -> None:
    orchard = ludex.openspiel.load(learners.odd("Orchard"))
    # In steps 0 to 2 the mover earns 3/4, and ben 1/4 at the dawns before step 0 and after steps 0 and 1. The end pays ann 10.
    assert uniform_worth(orchard) == pytest.approx([0.75 * 1.81 + 8.1, 0.75 * 0.9 + 0.25 * 2.9])
    dilemma = ludex.openspiel.load(learners.converted(learners.odd("Dilemma"), "dilemma.nfg"))
    pyspiel.random_sim_test(dilemma, num_sims=2, serialize=True, verbose=False)
    assert uniform_worth(pyspiel.convert_to_turn_based(dilemma)) == [2.25, 2.25]


def test_players_who_move_at_once_can_be_made_to_take_turns() -> None:
    game = pyspiel.convert_to_turn_based(ludex.openspiel.load(learners.odd("Crowd")))
    assert uniform_worth(game) == pytest.approx([0, 3, 6, 9])


def test_search_finds_the_win_from_the_position_that_the_game_is_at() -> None:
    game = ludex.openspiel.load(
        ludex.load("std:connect_four").after("drop(2); drop(0); drop(2); drop(0); drop(2); drop(0)")
    )
    random = numpy.random.RandomState(1)
    bot = mcts.MCTSBot(game, 2, 30, mcts.RandomRolloutEvaluator(1, random), random_state=random)
    state = game.new_initial_state()
    assert state.action_to_string(bot.step(state)) == "drop(2)"


def test_a_game_may_be_said_to_be_zero_sum_until_a_play_refutes_it() -> None:
    go = ludex.openspiel.load(ludex.load("std:go", game="Go(1, 1)"), zero_sum=True)
    pyspiel.random_sim_test(go, num_sims=1, serialize=True, verbose=False)
    assert minimax.alpha_beta_search(pickle.loads(pickle.dumps(go)))[0] == -1
    state = ludex.openspiel.load(learners.odd("Dilemma"), zero_sum=True).new_initial_state()
    state.apply_actions([0, 0])
    with pytest.raises(ludex.Error, match=r"worth \[3.0, 3.0\]"):
        state.returns()


def test_observers_have_named_parts_and_show_no_secret() -> None:
    game = ludex.openspiel.load(ludex.load("std:kuhn"))
    seen = observation.make_observation(game)
    states = [game.new_initial_state().child(2).child(card) for card in (0, 1)]
    seen.set_from(states[0], 0)
    assert {name: part.shape for name, part in seen.dict.items()} == game.shapes
    assert seen.dict["history.revealed"][:2].tolist() == [[0, 0, 1], [0, 0, 0]]
    for ask in "information_state_tensor", "information_state_string", "observation_tensor", "observation_string":
        assert [getattr(states[0], ask)(p) == getattr(states[1], ask)(p) for p in (0, 1)] == [True, False]
    public = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE)
    with pytest.raises(ludex.Error, match="all that one player knows"):
        observation.make_observation(game, public)
    assert rl_environment.Environment(game).reset().observations["legal_actions"] == [[0, 1], []]


def test_an_illegal_action_changes_nothing() -> None:
    state = ludex.openspiel.load(ludex.load("std:tic_tac_toe")).new_initial_state().child(4)
    before = str(state)
    with pytest.raises(ludex.Error, match="cannot play action 4"):
        state.apply_action(4)
    assert (str(state), state.history()) == (before, [4])


def test_games_and_states_reach_another_process() -> None:
    game = ludex.openspiel.load(ludex.loads("import kuhn", game="Kuhn(3)"), horizon=2)
    state = game.new_initial_state().child(3).child(0)
    script = "import pickle, sys; game, state = pickle.load(sys.stdin.buffer); print(game.max_game_length(), state)"
    shown = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps((game, state)), capture_output=True, check=True
    )
    assert shown.stdout.decode() == f"2 {state}\n"


def test_games_load_by_name() -> None:

    assert pyspiel.load_game("ludex(source=std:tic_tac_toe,horizon=4)").max_game_length() == 4
    for name, message in [
        ("ludex", "needs a source"),
        ("ludex(recipe=v9_A)", "later release"),
        ("ludex(recipe=v1_A)", "damaged"),
    ]:
        with pytest.raises(ludex.Error, match=message):
            pyspiel.load_game(name)
