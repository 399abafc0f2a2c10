"""Games, and the questions that they answer."""

from __future__ import annotations

import os
import sys
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, Unpack

from . import _ludex
from ._call import Call, Options, Resources, Settings, refuse_unknown, settings_in
from ._errors import Error
from ._position import Position
from ._question import Question
from ._recipe import Recipe, Step, take
from ._result import Path, Picture, Result
from ._stored import Reduced, reduced, restores
from ._sweep import Sweep, origin, parameters

if TYPE_CHECKING:
    from ._batch import Batch

# The games that have been pickled here. One that comes back from another process is again the same game.
_pickled: weakref.WeakValueDictionary[bytes, Game] = weakref.WeakValueDictionary()


def load(source: Path, **options: Unpack[Options]) -> Game:
    """Loads a file, or a library module such as "std:nim". It runs none of the source's statements.

    `game` chooses a game and its parameters, such as "Nim([1, 2])"; the default is the last one declared. `after`
    starts after some moves. `engine` is "jit" or "interp", and `sets` is "explicit" or "symbolic"; by default each is
    whichever is quicker. `threads`, `timeout` in seconds, and `memory` in bytes or as a size such as "4G", bound each
    call on the game. `progress` shows or hides the progress of long calls, and `decimal` prints fractions with so many
    digits.

    Every method of the game takes these keywords too.
    """
    if os.fspath(source) == "-":
        return loads(sys.stdin.read(), **options)
    if "\n" in (name := os.fsdecode(source)) and not os.path.exists(name):
        raise Error("`load` takes the name of a file, and `loads` takes the text of a source")
    return _declared("file", name, options)


def loads(text: str, **options: Unpack[Options]) -> Game:
    """Like `load`, from the text of a source. Its imports are relative to the working directory."""
    return _declared("text", text, options)


def _declared(kind: str, source: str, options: Options) -> Game:
    game = Game._blank(options)._then(kind, source, Settings())
    return (game if options.get("game") is not None else game._then("default", None, Settings()))._with(options)


class Game:
    """A game or a model, at its current positions. It never changes. `load`, `loads` and `matrix` make one.

    `solve`, `nash`, `count` and `eval` also take a `sweep`, such as `{"n": range(1, 10)}`, of a parameter or of a
    variable in `game`. The result then has `rows`, `to_pandas` and `draw`, and `output` names a file for it, as CSV or
    as a plot.

    Each question takes the keywords of `load`, which then hold for that call alone. Calls release the GIL and stop on
    Ctrl-C. A game shares its compiled rules and its caches with those that `after` makes of it, and their calls take
    turns.
    """

    _recipe: Recipe
    _settings: Settings
    _token: bytes
    # By process. After a fork, the parent's session may be locked by a thread that the child does not have.
    _sessions: dict[int, _ludex.Game]
    _starts: dict[int, _ludex.Position]

    def __init__(self) -> None:
        raise TypeError("a game comes from `ludex.load`, `ludex.loads` or `ludex.matrix`")

    @property
    def name(self) -> str:
        """The game's name, such as "Nim"."""
        return self._native.name or ""

    @property
    def players(self) -> list[str]:
        """The players' names. Every list with an entry for each player has this order."""
        return self._native.players or []

    @property
    def start(self) -> Position:
        """The current position, from which to step through the game. Fails if there are several, or in a model."""
        return Position._at(self, self._start(), None)

    def after(self, program: str, **settings: Unpack[Settings]) -> Game:
        """The game after a program, such as "take(0, 1); any" or the update "!muddy(a)". This one stays as it is."""
        refuse_unknown(settings, Settings.__optional_keys__)
        if isinstance(program, str) and not program.strip():
            return self
        self._native  # noqa: B018 - It fails, with the reason, if the game still needs its arguments.
        return self._then("play", program, settings_in(settings))

    def holds(self, formula: str, **options: Unpack[Options]) -> bool:
        """Whether a formula, such as "wins(alice)", holds at every current position."""
        game = self._with(options)
        if game._native.players is not None:
            return game._native.holds(game._call(), formula)
        # A claim such as `valid(f)` needs no game.
        if not isinstance(truth := game.eval(formula), bool):
            raise Error(f"`{formula}` is no formula; its value is {truth}")
        return truth

    def eval(
        self, expression: str, *, sweep: Sweep | None = None, output: Path | None = None, **options: Unpack[Options]
    ) -> Any:
        """The value of an expression: None, a bool, an int, a Fraction, a list, or else its text as in source."""
        result = self._compare("eval", sweep, output, options, expression=expression)
        return result.value if sweep is None else result

    def solve(
        self,
        *,
        value_only: bool = False,
        all: bool = False,
        gap: SupportsFloat | None = None,
        strategies: bool = False,
        ties: Literal["pessimistic", "optimistic", "first"] = "pessimistic",
        store: Path | None = None,
        hosts: Path | None = None,
        process: int | None = None,
        sweep: Sweep | None = None,
        output: Path | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Finds each player's `value` and the `best` moves, and says whether they are `exact`, and by which `method`.

        `value_only` allows more pruning. `all` solves every position, and adds `positions` and `distance`. `gap` stops
        at that `exploitability`, or at `bounds` that far apart. `strategies` adds one for each player, as source.
        `ties` says what to expect of an indifferent player. `store` keeps positions in a folder, and `hosts` with
        `process` shares the work among processes.
        """
        flags = {"value_only": value_only, "all": all, "gap": gap, "strategies": strategies, "ties": ties}
        return self._compare("solve", sweep, output, options, **flags, store=store, hosts=hosts, process=process)

    def nash(
        self,
        *,
        pure: bool = False,
        one: bool = False,
        subgame_perfect: bool = False,
        symmetric: bool = False,
        perfect: bool = False,
        proper: bool = False,
        sequential: bool = False,
        stable: bool = False,
        logit: SupportsFloat | None = None,
        leader: str | None = None,
        correlated: bool = False,
        gap: SupportsFloat | None = None,
        all: bool = False,
        sweep: Sweep | None = None,
        output: Path | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Lists the `equilibria`, each with its `strategy` and `payoff`, and says whether the list is `complete`.

        `one` stops at the first. `pure`, `subgame_perfect`, `symmetric`, `perfect`, `proper`, `sequential` and `stable`
        ask for those kinds. `logit` is the precision of a quantal response, and `leader` names a player who commits.
        `correlated` gives a `distribution` instead. `gap` is the error to accept, and `all` prints a long answer in
        full.
        """
        kinds = {"pure": pure, "one": one, "subgame_perfect": subgame_perfect, "symmetric": symmetric}
        kinds |= {"perfect": perfect, "proper": proper, "sequential": sequential, "stable": stable}
        flags = {"logit": logit, "leader": leader, "correlated": correlated, "gap": gap, "all": all}
        return self._compare("nash", sweep, output, options, **kinds, **flags)

    def count(
        self,
        *,
        depth: int | None = None,
        tree: bool = False,
        store: Path | None = None,
        hosts: Path | None = None,
        process: int | None = None,
        sweep: Sweep | None = None,
        output: Path | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Counts the reachable `positions`, or with `depth` the `plays` of exactly so many steps.

        `tree` gives `histories`, `terminals`, `information_sets` and `perfect_recall`. `store`, `hosts` and `process`
        are as for `solve`.
        """
        flags = {"depth": depth, "tree": tree, "store": store, "hosts": hosts, "process": process}
        return self._compare("count", sweep, output, options, **flags)

    def undominated(
        self,
        *,
        mixed: bool = False,
        weak: bool = False,
        reduced: bool = False,
        by_type: bool = False,
        all: bool = False,
        **options: Unpack[Options],
    ) -> Result:
        """Removes dominated strategies round by round. Gives the `undominated` ones, and why each other was `removed`.

        `mixed` lets mixtures dominate, and `weak` uses weak dominance. `reduced` uses the reduced normal form, and
        `by_type` removes moves type by type. `all` prints a long answer in full.
        """
        return self._ask("undominated", options, mixed=mixed, weak=weak, reduced=reduced, by_type=by_type, all=all)

    def matrix(self, *, reduced: bool = False, **options: Unpack[Options]) -> Result:
        """The normal form, or the `reduced` one: each player's `strategies`, and the `payoffs` in each cell."""
        return self._ask("matrix", options, reduced=reduced)

    def evolve(
        self,
        *,
        from_: Iterable[SupportsFloat] | Iterable[Iterable[SupportsFloat]] | None = None,
        time: SupportsFloat = 100,
        output: Path | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Follows replicator dynamics, and gives each player's `shares` at `time`. The result's `draw` is a portrait.

        `from_` holds the shares at the start, as one list or as one for each player. `output` is a file for the
        portrait.
        """
        if isinstance(from_, str):
            raise TypeError("`from_` is a list of shares, such as [0.9, 0.1]")
        given: list[Any] = [] if from_ is None else list(from_)
        lists = given if not given or isinstance(given[0], Iterable) else [given]
        flags = {"from_": [[float(share) for share in shares] for shares in lists], "time": float(time)}
        return Question(self._with(options), "evolve", flags).drawable(output)

    def playout(self, n: int = 10_000, *, seed: int | None = None, **options: Unpack[Options]) -> Result:
        """Plays `n` times at random. Gives the `mean_length`, each player's `mean_payoff`, and the `seed`."""
        return self._ask("playout", options, n=n, seed=seed)

    def batch(
        self,
        n: int,
        *,
        seed: int | None = None,
        horizon: int | None = None,
        recall: int | None = None,
        restart: Literal["same_step", "next_step"] = "same_step",
        **options: Unpack[Options],
    ) -> Batch:
        """Starts `n` plays that are stepped together, with NumPy arrays for observations, legal actions and rewards.

        `seed` fixes the moves of chance, whatever the `threads`. A play is cut off after `horizon` steps, and in a game
        with secret moves an observation shows the latest `recall`. A finished play gives way to a new one in the
        "same_step", or in the "next_step", so that its last position is shown.
        """
        # NumPy takes longer to import than most commands take to run.
        from ._batch import Batch
        from ._environment import Environment

        return Batch(Environment(self._with(options), horizon, recall), n, seed, restart)

    def match(
        self,
        *who: str,
        n: int = 1000,
        seed: int | None = None,
        max_length: int | None = None,
        store: Path | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Plays strategies against each other `n` times. Gives `mean_payoff` and `wins`, with their intervals.

        Each of `who` is a strategy, "solver", "search", "search(PLAYOUTS)" or "random". A play is cut off after
        `max_length` steps. `store` is a folder to look positions up in.
        """
        return self._ask("match", options, who=who, n=n, seed=seed, max_length=max_length, store=store)

    def play(
        self,
        *,
        as_: str | Sequence[str] = (),
        against: str | Sequence[str] = (),
        seed: int | None = None,
        store: Path | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Lets you play, by typing moves at `input`. Gives the `payoff` and the `play`. To make moves, see `after`.

        `as_` names your players. `against` is as `who` of `match`, or "person".
        """
        return self._ask("play", options, as_=_several(as_), against=_several(against), seed=seed, store=store)

    def draw(
        self,
        output: Path | None = None,
        *,
        as_: Literal["tree", "graph", "matrix", "model"] | None = None,
        depth: int | None = None,
        mark: str | Sequence[str] = (),
        strategy: str | Sequence[str] = (),
        solve: bool = False,
        stages: str | None = None,
        **options: Unpack[Options],
    ) -> Picture:
        """A picture, which shows itself in a notebook. It is written to `output`, if that is given.

        `as_` is the kind of picture, and `depth` the number of steps. `mark` colours the positions where formulas hold.
        `strategy` draws strategies in bold, and `solve` the solver's. `stages` draws those of an update side by side.
        """
        flags = {"as_": as_, "depth": depth, "mark": _several(mark), "strategy": _several(strategy)}
        return Question(self._with(options), "draw", flags | {"solve": solve, "stages": stages}).picture(output)

    def convert(self, output: Path, **options: Unpack[Options]) -> Result:
        """Writes the game in the format that the suffix of `output` names: `.game`, `.efg`, `.nfg`, `.csv`, `.pg`."""
        return self._ask("convert", options, output=output)

    def explain(self, *, ir: bool = False, assembly: bool = False, **options: Unpack[Options]) -> Result:
        """Gives an `explanation` of how the rules are compiled, with the intermediate or the machine code if wanted."""
        return self._ask("explain", options, ir=ir, assembly=assembly)

    def __str__(self) -> str:
        """The current positions, as the REPL's `:show` has them."""
        if self._loaded.players is None:
            return repr(self)
        lines: list[str] = []
        self._then("input", ":show", Settings(), lines.append)
        return "\n".join(lines)

    def __repr__(self) -> str:
        loaded = self._loaded
        if loaded.players is None:
            return "<ludex.Game, with no game in use>"
        names = loaded.players if len(loaded.players) <= 6 else [*loaded.players[:5], "..."]
        return f"<ludex.Game {loaded.name}, for {', '.join(names) or 'no players'}>"

    def __reduce__(self) -> Reduced:
        _pickled[self._token] = self
        engine, sets, steps = self._recipe
        return reduced("game", self._token, engine, sets, list(map(tuple, steps)), self._settings)

    @staticmethod
    def _of(recipe: Recipe, settings: Settings, native: _ludex.Game | None) -> Game:
        game = object.__new__(Game)
        game._recipe, game._settings, game._token = recipe, settings, os.urandom(16)
        game._sessions, game._starts = {os.getpid(): native} if native else {}, {}
        return game

    @staticmethod
    def _blank(options: Resources) -> Game:
        """A session with nothing loaded."""
        refuse_unknown(options, Options.__optional_keys__)
        return Game._of(Recipe(options.get("engine"), options.get("sets")), settings_in(options), None)

    @property
    def _loaded(self) -> _ludex.Game:
        """The native game in this process. It may have no game in use."""
        process = os.getpid()
        return self._sessions.get(process) or self._sessions.setdefault(process, self._recipe.follow(self._settings))

    @property
    def _native(self) -> _ludex.Game:
        """As `_loaded`, but it fails if the source's game needs arguments."""
        loaded = self._loaded
        return loaded.use_default_game(self._call()) if loaded.players is None else loaded

    def _start(self) -> _ludex.Position:
        process = os.getpid()
        return self._starts.get(process) or self._starts.setdefault(process, self._native.position(self._call()))

    def _call(self) -> Call:
        return Call(self._settings)

    def _then(self, kind: str, argument: object, settings: Settings, output: Callable[[str], object] = print) -> Game:
        native, step = take(self._loaded, Call(self._settings | settings, output), kind, argument)
        return Game._of(self._recipe.then(step), self._settings, native)

    def _with(self, options: Options) -> Game:
        """The game that a call with these keywords is about."""
        if not options:
            return self
        refuse_unknown(options, Options.__optional_keys__)
        old = self._recipe
        new = old._replace(engine=options.get("engine") or old.engine, sets=options.get("sets") or old.sets)
        # Another engine needs another session.
        game = Game._of(new, self._settings | settings_in(options), self._loaded if new[:2] == old[:2] else None)
        if (chosen := options.get("game")) is not None:
            game = game._then("use", chosen, Settings())
        return game if (program := options.get("after")) is None else game.after(program)

    def _ask(self, command: str, options: Options, **flags: object) -> Result:
        return Question(self._with(options), command, flags).ask()

    def _compare(
        self, command: str, sweep: Sweep | None, output: Path | None, options: Options, **flags: object
    ) -> Result:
        """Asks a question that may have a sweep. Then `game` and `after` may mention what is swept."""
        if sweep is None:
            if output is not None:
                raise Error("`output` is a file for a sweep, so it needs `sweep`")
            return self._ask(command, options, **flags)
        chosen, last = options.get("game"), options.get("after")
        chosen, programs = origin(self._recipe) if chosen is None else (chosen, [])
        programs += [last] if last and last.strip() else []
        after = "; ".join(f"({program})" for program in programs) or None
        flags |= {"parameters": parameters(sweep), "game": chosen, "after": after}
        return Question(self._with(options | {"game": None, "after": None}), command, flags).drawable(output)


@restores("game")
def _restore_game(token: bytes, engine: str | None, sets: str | None, steps: list[Any], settings: Settings) -> Game:
    # It is loaded when it is first used, since a pool of processes hangs if unpickling fails.
    game = Game._of(Recipe(engine, sets, tuple(map(Step._make, steps))), settings, None)
    game._token = token
    return _pickled.setdefault(token, game)


def _several(given: str | Sequence[str]) -> list[str]:
    """The values of a flag that may be repeated."""
    return [given] if isinstance(given, str) else list(given)
