"""Races `game.batch` against pgx on the processor: `batches.py [--cores N] [GAME...]`.

It needs the `ludex` package, from a release build, and `pip install pgx`. docs/performance.md gives the method.
"""

import argparse
import os
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import ludex
import numpy as np
from numpy.typing import NDArray

Mask: TypeAlias = NDArray[np.bool_]
# Takes an action for each play. Gives the observations and the legal actions, once they have been computed.
Step: TypeAlias = Callable[[NDArray[np.int32]], tuple[Mask, Mask]]


class Race(NamedTuple):
    source: str
    game: str
    plays: int
    # As pgx has it.
    horizon: int | None = None


RACES = {
    "connect_four": Race("std:connect_four", "ConnectFour(7, 6)", 4096),
    "othello": Race("std:othello", "Othello(8)", 4096),
    "go_9x9": Race("std:go", "Go(9, 9)", 256, 2 * 9 * 9),
    "go_19x19": Race("std:go", "Go(19, 19)", 16, 2 * 19 * 19),
}
# Each side is timed over stretches of at least this many steps, and of the horizon, so all stages of a play count.
STEPS = 128


def ludex_side(race: Race, plays: int, cores: int) -> tuple[Step, Mask]:
    batch = ludex.load(race.source, game=race.game).batch(plays, seed=1, horizon=race.horizon, threads=cores)
    return lambda actions: batch.step(actions)[:2], batch.legal


def pgx_side(name: str, plays: int) -> tuple[Step, Mask]:
    # JAX counts the cores when it is imported.
    import jax
    import pgx
    from pgx.experimental import auto_reset

    game = pgx.make(name)
    keys = jax.random.split(jax.random.PRNGKey(1), plays)
    advance = jax.jit(jax.vmap(auto_reset(game.step, game.init)))
    state: Any = jax.jit(jax.vmap(game.init))(keys)

    def step(actions: NDArray[np.int32]) -> tuple[Mask, Mask]:
        nonlocal state
        state = jax.block_until_ready(advance(state, actions, keys))
        return np.asarray(state.observation), np.asarray(state.legal_action_mask)

    return step, np.asarray(state.legal_action_mask)


class Runner:
    """Plays at random on one side."""

    def __init__(self, step: Step, legal: Mask) -> None:
        self.step, self.legal, self.random = step, legal, np.random.default_rng(1)
        # The first steps compile.
        self.rates(2)

    def rates(self, steps: int) -> tuple[float, float]:
        """Steps of single plays a second: within `step`, and with the choice of the actions too."""
        stepping, began = 0.0, time.perf_counter()
        for _ in range(steps):
            noise = self.random.integers(1, 1 << 16, self.legal.shape, np.uint16)
            actions = (noise * self.legal).argmax(axis=1).astype(np.int32)
            start = time.perf_counter()
            _, self.legal = self.step(actions)
            stepping += time.perf_counter() - start
        return steps * len(self.legal) / stepping, steps * len(self.legal) / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help=f"any of {', '.join(RACES)}")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--plays", type=int, help="the size of a batch")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])

    print("| Game | Plays | Steps a second | pgx | Times pgx | The same, with the choice of actions |")
    print("|---|---|---|---|---|---|")
    for name in options.games or RACES:
        race = RACES[name]
        plays = options.plays or race.plays
        sides = [Runner(*ludex_side(race, plays, options.cores)), Runner(*pgx_side(name, plays))]
        runs = [[side.rates(max(STEPS, race.horizon or 0)) for side in sides] for _ in range(options.runs)]
        ours, theirs = np.max(runs, axis=0)
        alone, with_choice = ours / theirs
        print(f"| {name} | {plays} | {ours[0]:,.0f} | {theirs[0]:,.0f} | {alone:.1f} | {with_choice:.1f} |", flush=True)


if __name__ == "__main__":
    main()
