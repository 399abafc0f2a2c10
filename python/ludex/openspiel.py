"""Games for OpenSpiel. It needs the extra `openspiel`.

Importing this module registers the game "ludex", so `pyspiel.load_game("ludex(source=std:kuhn)")` works too, and so does
OpenSpiel's serialisation of games and states.
"""

from __future__ import annotations

import ast
import base64
import functools
import weakref
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _game
from ._call import Settings
from ._environment import MAX_STEPS, Environment, missing_extra, numbers
from ._errors import Error
from ._recipe import Recipe, Step
from ._stored import Reduced, reduced, restores

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise missing_extra("openspiel", error) from error

__all__ = ["Game", "Observer", "State", "load"]

# A `horizon` or a `recall` that is left to the game. OpenSpiel's parameters cannot be None.
_DEFAULT = -1
_PARAMETERS = {"source": "", "recipe": "", "horizon": _DEFAULT, "recall": _DEFAULT, "zero_sum": False}
# Serialised games hold a recipe, so its first letters give the version of its format.
_VERSION = "v1_"


def load(game: _game.Game, *, horizon: int | None = None, recall: int | None = None, zero_sum: bool = False) -> Game:
    """The game as a `pyspiel.Game`, from its current position on.

    A play is cut off after `horizon` steps, and in a game with secret moves a tensor shows the latest `recall`.
    `zero_sum` says that the game is so, where Ludex cannot prove it. A play that shows otherwise raises `ludex.Error`.
    """
    environment = Environment(game, horizon, recall)
    steps, rows = (_DEFAULT if bound is None else int(bound) for bound in (horizon, recall))
    key = (_write(game._recipe), steps, rows)
    _environments[key] = environment
    return _game_of(*key, bool(zero_sum))


def _write(recipe: Recipe) -> str:
    """All that makes the game, in letters that mean nothing in the name of an OpenSpiel game."""
    plain = (recipe.engine, recipe.sets, [tuple(step) for step in recipe.steps])
    return _VERSION + base64.b32encode(zlib.compress(ascii(plain).encode())).decode().replace("=", "0")


def _read(text: str) -> Recipe:
    try:
        if not text.startswith(_VERSION):
            raise ValueError(text)
        packed = base64.b32decode(text.removeprefix(_VERSION).replace("0", "="))
        engine, sets, steps = ast.literal_eval(zlib.decompress(packed).decode())
        return Recipe(engine, sets, tuple(map(Step._make, steps)))
    except (ValueError, TypeError, SyntaxError, zlib.error) as error:
        raise Error("the `recipe` of this game is damaged, or a later release of Ludex wrote it") from error


# OpenSpiel loads a game anew for each state that it deserialises, which should not compile its rules anew.
_environments: weakref.WeakValueDictionary[tuple[Any, ...], Environment] = weakref.WeakValueDictionary()


@functools.lru_cache(maxsize=4)
def _compile(recipe: str, horizon: int, recall: int) -> Environment:
    game = _game.Game._of(_read(recipe), Settings(), None)
    return Environment(game, *(None if bound == _DEFAULT else bound for bound in (horizon, recall)))


def _environment(key: tuple[Any, ...]) -> Environment:
    return _environments.get(key) or _environments.setdefault(key, _compile(*key))


def _game_type(name: str, *, simultaneous: bool, chance: bool, hides: bool, earns: bool, total: float | None) -> Any:
    kinds = pyspiel.GameType
    constant = kinds.Utility.ZERO_SUM if total == 0 else kinds.Utility.CONSTANT_SUM
    return kinds(
        short_name="ludex",
        long_name=name,
        dynamics=kinds.Dynamics.SIMULTANEOUS if simultaneous else kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if chance else kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.IMPERFECT_INFORMATION if hides else kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.GENERAL_SUM if total is None else constant,
        reward_model=kinds.RewardModel.REWARDS if earns else kinds.RewardModel.TERMINAL,
        max_num_players=4096,
        min_num_players=1,
        provides_information_state_string=True,
        provides_information_state_tensor=hides,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_PARAMETERS,
        default_loadable=False,
    )


class Game(pyspiel.Game):  # type: ignore[misc]
    """A Ludex game in OpenSpiel, from `load`. `shapes` gives the shape of each part of a tensor."""

    def __init__(self, params: dict[str, Any]) -> None:
        params = _PARAMETERS | params
        if bool(params["source"]) == bool(params["recipe"]):
            raise Error("the game `ludex` needs a source, as in `ludex(source=std:kuhn)`")
        recipe = params["recipe"] or _write(_game.load(str(params["source"]))._recipe)
        self._key = (recipe, params["horizon"], params["recall"])
        self._environment = environment = _environment(self._key)
        native = environment.native
        self._outcomes = native.outcomes()
        self.shapes = dict(environment.shapes)
        self._claims_zero_sum = bool(params["zero_sum"])
        (low, high), total = native.bounds(), 0.0 if self._claims_zero_sum else native.constant_sum()
        game_type = _game_type(
            environment.name,
            simultaneous=native.is_simultaneous(),
            chance=bool(self._outcomes),
            hides=native.hides_information(),
            earns=native.has_earnings(),
            total=total,
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=len(environment.actions),
            max_chance_outcomes=len(self._outcomes),
            num_players=len(environment.players),
            min_utility=low,
            # OpenSpiel insists on a range.
            max_utility=high if high > low else low + max(1, abs(low)),
            utility_sum=total,
            max_game_length=native.horizon(),
        )
        chosen = {name: params[name] for name in ("horizon", "recall", "zero_sum") if params[name] != _PARAMETERS[name]}
        super().__init__(game_type, info, {"recipe": recipe, **chosen})

    def new_initial_state(self) -> State:
        return State(self)

    def max_chance_nodes_in_history(self) -> int:
        return min(self._environment.native.chance_horizon(), MAX_STEPS)

    def make_py_observer(self, iig_obs_type: Any = None, params: dict[str, Any] | None = None) -> Observer:
        """An observer of all that one player knows. There is none for the public or the private part alone."""
        # Where there is no type, OpenSpiel passes the parameters in its place.
        kind, params = (None, iig_obs_type) if isinstance(iig_obs_type, dict) else (iig_obs_type, params)
        hides = self._environment.native.hides_information()
        is_own = kind is None or (
            kind.public_info and (not hides or kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER)
        )
        if params or not is_own:
            raise Error("an observer of a Ludex game shows all that one player knows, and takes no parameters")
        return Observer(self._environment, remembers=kind is not None and kind.perfect_recall)

    def __reduce__(self) -> Reduced:
        return reduced("openspiel game", *self._key, self._claims_zero_sum)


@restores("openspiel game")
def _game_of(recipe: str, horizon: int, recall: int, zero_sum: bool) -> Game:
    return Game({"recipe": recipe, "horizon": horizon, "recall": recall, "zero_sum": zero_sum})


@restores("openspiel play")
class _Play:
    """All that a state holds. OpenSpiel copies and pickles it."""

    def __init__(self, key: tuple[Any, ...], steps: Sequence[list[int]] = ()) -> None:
        self.key, self.environment = key, _environment(key)
        self.episode = self.environment.native.start()
        self.steps: list[list[int]] = []
        # What the play was worth before the players' latest step.
        self.before = [0.0] * len(self.environment.players)
        for step in steps:
            self.advance(step)

    def advance(self, step: list[int]) -> None:
        before = self.before if self.episode.is_chance() else self.episode.returns()
        self.episode.play(step)
        self.steps.append(step)
        self.before = before

    def __deepcopy__(self, memo: dict[int, object]) -> _Play:
        copy = object.__new__(_Play)
        vars(copy).update(vars(self), episode=self.episode.copy(), steps=list(self.steps))
        return copy

    def __reduce__(self) -> Reduced:
        return reduced("openspiel play", self.key, self.steps)


class State(pyspiel.State):  # type: ignore[misc]
    """A play of a `Game`. Rewards and returns have the game's discount applied, so the returns are the play's worth."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._play = _Play(game._key)
        self._claims_zero_sum = game._claims_zero_sum

    def current_player(self) -> int:
        match self._play.episode.movers():
            case [player]:
                return player
            case []:
                return int(pyspiel.PlayerId.TERMINAL if self.is_terminal() else pyspiel.PlayerId.CHANCE)
            case _:
                return int(pyspiel.PlayerId.SIMULTANEOUS)

    def is_terminal(self) -> bool:
        return self._play.episode.is_over()

    def is_truncated(self) -> bool:
        """Whether the state is terminal only because the horizon has cut the play off."""
        return self._play.episode.is_truncated()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self._play.episode.outcomes()

    def returns(self) -> list[float]:
        returns = self._play.episode.returns()
        if self._claims_zero_sum and self.is_terminal() and abs(sum(returns)) > 1e-9 * max(1, *map(abs, returns)):
            raise Error(f"the game was loaded with `zero_sum`, but a play is worth {returns}: {self}")
        return returns

    def rewards(self) -> list[float]:
        return [now - before for now, before in zip(self.returns(), self._play.before, strict=True)]

    def _legal_actions(self, player: int) -> list[int]:
        if player < 0:
            raise Error("several players move at once here: name one, or use `pyspiel.convert_to_turn_based(game)`")
        return self._play.episode.legal(player)

    def _apply_action(self, action: int) -> None:
        self._play.advance(numbers([action]))

    def _apply_actions(self, actions: list[int]) -> None:
        """There is an action for every player. Those of players who are not on turn are ignored."""
        if len(actions) != self.num_players():
            raise Error(f"this step needs {self.num_players()} actions, one for each player, not {len(actions)}")
        self._play.advance(numbers(actions[player] for player in self._play.episode.movers()))

    def _action_to_string(self, player: int, action: int) -> str:
        names = self.get_game()._outcomes if player == pyspiel.PlayerId.CHANCE else self._play.environment.actions
        return str(names[action]) if 0 <= action < len(names) else "none"

    def __str__(self) -> str:
        return str(self._play.episode)

    def __deepcopy__(self, memo: dict[int, object]) -> Any:
        return self.clone()

    def __reduce__(self) -> Reduced:
        return reduced("openspiel state", self.get_game(), self.serialize())


@restores("openspiel state")
def _restore_state(game: Game, serialised: str) -> Any:
    return game.deserialize_state(serialised)


class Observer:
    """Shows a state to a player. `dict` holds views of the named parts of `tensor`."""

    def __init__(self, environment: Environment, *, remembers: bool) -> None:
        self._remembers = remembers
        # Where nothing is hidden, an array shows the position and not the way there, so it is no information state.
        has_tensor = not remembers or environment.native.hides_information()
        self.tensor = np.zeros(environment.size, np.float32) if has_tensor else None
        self.dict = {} if self.tensor is None else environment.split(self.tensor)

    def set_from(self, state: State, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state._play.episode.observation(player)

    def string_from(self, state: State, player: int) -> str:
        episode = state._play.episode
        return episode.information_state(player) if self._remembers else episode.observation_text(player)


pyspiel.register_game(
    _game_type("A game written in Ludex", simultaneous=False, chance=True, hides=True, earns=False, total=None), Game
)
