"""Games as PettingZoo environments. It needs the extra `pettingzoo`.

The agents are the players, under their names. An observation is a dictionary: its "observation" is a flat array of what
the player may know, and its "action_mask" marks their legal actions. Chance makes its own moves.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._environment import Environment, Scalar, missing_extra, numbers
from ._errors import Error
from ._game import Game
from ._stored import Reduced, reduced, restores

try:
    import pettingzoo
    from gymnasium import spaces
except ModuleNotFoundError as error:
    raise missing_extra("pettingzoo", error) from error

__all__ = ["AECEnv", "ParallelEnv", "env", "parallel_env"]

Observation: TypeAlias = dict[str, NDArray[np.int8]]
Infos: TypeAlias = dict[str, dict[str, Any]]
RenderMode: TypeAlias = Literal["ansi", "human"] | None


def env(game: Game, *, horizon: int | None = None, recall: int | None = None, render_mode: RenderMode = None) -> AECEnv:
    """The game as an environment whose agents act in turn. Players who move at once choose in order, unseen.

    A play is cut off after `horizon` steps, and in a game with secret moves an observation shows the latest `recall`.
    """
    return AECEnv(Environment(game, horizon, recall), render_mode)


def parallel_env(
    game: Game, *, horizon: int | None = None, recall: int | None = None, render_mode: RenderMode = None
) -> ParallelEnv:
    """Like `env`, but all agents act at once. Those who are not on turn have an empty mask, and their actions are ignored."""
    return ParallelEnv(Environment(game, horizon, recall), render_mode)


@restores("pettingzoo environment")
def _restore(
    is_parallel: bool, game: Game, horizon: int | None, recall: int | None, render_mode: RenderMode
) -> _Common:
    return (ParallelEnv if is_parallel else AECEnv)(Environment(game, horizon, recall), render_mode)


class _Common:
    """What both kinds of environment do. `actions`, `shapes`, `horizon` and `discount` are as for a `ludex.Batch`."""

    def __init__(self, environment: Environment, render_mode: RenderMode) -> None:
        if render_mode not in (None, "ansi", "human"):
            raise Error(f"`render_mode` cannot be {render_mode!r}; it is 'ansi', 'human' or None")
        self.metadata = {"name": environment.name, "render_modes": ["ansi", "human"], "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = list(environment.players)
        self.agents: list[str] = []
        self.actions = list(environment.actions)
        self.shapes = dict(environment.shapes)
        self.horizon = environment.native.horizon()
        self.discount = environment.native.discount()
        sizes = {"observation": environment.size, "action_mask": len(self.actions)}
        self.observation_spaces = {
            agent: spaces.Dict({key: spaces.Box(0, 1, (size,), np.int8) for key, size in sizes.items()})
            for agent in self.possible_agents
        }
        self.action_spaces = {agent: spaces.Discrete(len(self.actions)) for agent in self.possible_agents}
        self._environment = environment
        self._numbers = {agent: number for number, agent in enumerate(self.possible_agents)}
        self._random = np.random.default_rng()
        self._episode = environment.native.start()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        """What the agent may know, and its legal actions."""
        mask = np.zeros(len(self.actions), np.int8)
        mask[self._episode.legal(self._numbers[agent])] = 1
        return {"observation": self._episode.observation(self._numbers[agent]).view(np.int8), "action_mask": mask}

    def parts(self, observations: NDArray[Scalar]) -> dict[str, NDArray[Scalar]]:
        """Splits the "observation" of an agent, or a stack of them, into views of its named parts."""
        return self._environment.split(observations)

    def render(self) -> str | None:
        """The play so far and the variables, secrets included. It is printed if the mode is "human"."""
        if self.render_mode == "human":
            print(self._episode)
        return str(self._episode) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def __reduce__(self) -> Reduced:
        """As with PettingZoo's own environments, a copy has the same game and must be reset."""
        is_parallel = isinstance(self, ParallelEnv)
        return reduced("pettingzoo environment", is_parallel, *self._environment.arguments, self.render_mode)

    def _begin(self, seed: int | None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._episode = self._environment.native.start()
        self._draw()
        self.agents = list(self.possible_agents)
        # No reward can be given before the first step, so what chance has paid by then comes with it.
        self._owed = np.array(self._episode.rewards())

    def _draw(self) -> None:
        while outcomes := self._episode.outcomes():
            possible, odds = zip(*outcomes, strict=True)
            self._episode.play([possible[self._random.choice(len(odds), p=odds)]])

    def _movers(self) -> list[str]:
        if not self.agents:
            raise Error("no play is under way: call `reset`")
        return [self.possible_agents[player] for player in self._episode.movers()]

    def _advance(self, step: list[int]) -> tuple[dict[str, float], dict[str, bool], dict[str, bool]]:
        """The rewards, terminations and truncations of a step. It is empty if chance ended the play before it."""
        paid = self._owed
        if step:
            self._episode.play(step)
            self._draw()
            paid = paid + self._episode.rewards()
        self._owed = np.zeros_like(paid)
        if self.render_mode == "human":
            self.render()
        truncated = self._episode.is_truncated()
        rewards = dict(zip(self.agents, paid.tolist(), strict=True))
        terminated = self._episode.is_over() and not truncated
        return rewards, dict.fromkeys(self.agents, terminated), dict.fromkeys(self.agents, truncated)


class AECEnv(_Common, pettingzoo.AECEnv):  # type: ignore[misc]
    """A game whose agents act in turn, from `env`."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a play. The seed is for chance."""
        self._begin(seed)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self.infos: Infos = {agent: {} for agent in self.agents}
        self._select([])

    def step(self, action: SupportsIndex | None) -> None:
        """Takes the selected agent's action. An illegal one raises `ludex.Error`, and changes nothing."""
        movers, agent = self._movers(), self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        step = self._chosen + numbers([action]) if movers else []
        if len(step) < len(movers):
            # The play words the error, for the first illegal action of a whole step.
            if step[-1] not in self._episode.legal(self._numbers[agent]):
                self._episode.play(step + [0] * (len(movers) - len(step)))
            self._clear_rewards()
        else:
            self.rewards, self.terminations, self.truncations = self._advance(step)
            step = []
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self._select(step)

    def _select(self, chosen: list[int]) -> None:
        """Goes on to the first player on turn who has not chosen yet."""
        self._chosen = chosen
        self.agent_selection = (self._movers() or self.agents)[len(chosen)]


class ParallelEnv(_Common, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """A game whose agents all act at once, from `parallel_env`."""

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Starts a play. The seed is for chance."""
        self._begin(seed)
        return self._shown()

    def step(
        self, actions: Mapping[str, SupportsIndex | None]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Takes an action for each agent on turn. An illegal one raises `ludex.Error`, and changes nothing."""
        movers = self._movers()
        if missing := [agent for agent in movers if actions.get(agent) is None]:
            raise Error(f"this step needs an action for {' and '.join(missing)}")
        outcome = self._advance(numbers(actions[agent] for agent in movers))
        observations, infos = self._shown()
        if self._episode.is_over():
            self.agents = []
        return observations, *outcome, infos

    def _shown(self) -> tuple[dict[str, Observation], Infos]:
        return {agent: self.observe(agent) for agent in self.agents}, {agent: {} for agent in self.agents}
