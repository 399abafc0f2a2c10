"""Games in PettingZoo, against its own tests."""

import pickle
import subprocess
import sys
from typing import Any

import learners
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

import ludex

# Its tests advise on style, and excuse its own board games by name from the advice that masks and empty boards draw.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test.api_test")


@pytest.mark.parametrize("entry", learners.GAMES, ids=learners.name)
def test_games_pass_the_api_tests(entry: learners.Entry) -> None:
    game = learners.load(entry)
    made = [ludex.pettingzoo.env(game, horizon=entry[2])]
    made.append(pickle.loads(pickle.dumps(made[0])))
    api_test(made[0], num_cycles=50)
    seed_test(made.pop, num_cycles=50)
    parallel_api_test(ludex.pettingzoo.parallel_env(game, horizon=entry[2]), num_cycles=50)


def test_a_seed_fixes_chance_in_a_parallel_environment() -> None:
    parallel_seed_test(lambda: ludex.pettingzoo.parallel_env(ludex.load("std:kuhn")))


def rewards_of_a_play(env: Any, seed: int) -> dict[str, float]:
    """Each agent takes its last legal action."""
    env.reset(seed=seed)
    totals = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        env.step(None if terminated or truncated else max(seen["action_mask"].nonzero()[0], default=0))
    return totals


def test_rewards_come_along_the_way_and_from_before_the_first_step() -> None:
    env = ludex.pettingzoo.env(learners.odd("Orchard"), render_mode="ansi")
    for seed in range(8):
        totals = rewards_of_a_play(env, seed)
        sunny = [step.startswith("true") for step in str(env.render()).split("dawn(")[1:]]
        picked = [2 if is_sunny else -2 for is_sunny in sunny]
        assert totals == pytest.approx({"ann": picked[0] + picked[2] + 10, "ben": picked[1] + sum(sunny) / 3})


def test_a_play_that_chance_ends_at_once_is_paid_in_a_step_of_its_own() -> None:
    env = ludex.pettingzoo.env(learners.odd("Lottery"))
    assert {rewards_of_a_play(env, seed)["solo"] for seed in range(60)} == {0, 1, 2, 3}


def test_a_player_does_not_see_what_another_has_chosen_for_the_same_step() -> None:
    env = ludex.pettingzoo.env(ludex.load("std:goofspiel"))
    seen = []
    for bid in 0, 3:
        env.reset(seed=1)
        env.step(bid)
        seen.append([array.tolist() for array in env.last()[0].values()])
    assert seen[0] == seen[1] and env.agent_selection == "bob"
    assert env.parts(env.observe("bob")["observation"])["hand"].tolist() == [[1] * 4] * 2


def test_the_horizon_truncates() -> None:
    env = ludex.pettingzoo.parallel_env(learners.odd("Circle"), horizon=2)
    env.reset()
    assert [env.step({"solo": 0})[2:4] for _ in range(2)][1] == ({"solo": False}, {"solo": True})
    with pytest.raises(ludex.Error, match="call `reset`"):
        env.step({"solo": 0})


def test_an_illegal_action_changes_nothing() -> None:
    game = ludex.load("std:goofspiel")
    env, parallel = ludex.pettingzoo.env(game), ludex.pettingzoo.parallel_env(game)
    env.reset()
    parallel.reset()
    env.step(1)
    env.step(2)
    for agent, spent in ("alice", 1), ("bob", 2):
        with pytest.raises(ludex.Error, match=f"{agent} cannot play action {spent}"):
            env.step(spent)
        assert env.agent_selection == agent
        env.step(3)
    with pytest.raises(ludex.Error, match="needs an action for bob"):
        parallel.step({"alice": 0})


@pytest.mark.parametrize(("extra", "module"), [("openspiel", "pyspiel"), ("pettingzoo", "pettingzoo")])
def test_a_missing_package_is_named_with_its_extra(extra: str, module: str) -> None:
    script = (
        f"import sys; sys.modules[{module!r}] = None; import ludex; assert 'numpy' not in sys.modules; ludex.{extra}"
    )
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert f"pip install 'ludex[{extra}]'" in failed.stderr.splitlines()[-1]
