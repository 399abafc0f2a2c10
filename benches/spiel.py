"""Times OpenSpiel's C++ for the benchmarks: `spiel.py playouts GAME` or `spiel.py cfr GAME GAP`."""

import sys
import time

import pyspiel

ROLLOUTS = 5000


def playouts_a_second(name: str) -> float:
    """A search of one simulation plays all its rollouts from the start without leaving C++."""
    game = pyspiel.load_game(name)
    evaluator = pyspiel.RandomRolloutEvaluator(ROLLOUTS, 1)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 1000, False, 1, False)
    start = time.perf_counter()
    bot.mcts_search(game.new_initial_state())
    return ROLLOUTS / (time.perf_counter() - start)


def seconds_of_cfr(name: str, gap: float) -> float:
    """Only the iterations count, not the measurements of exploitability between them."""
    game = pyspiel.load_game(name)
    solver = pyspiel.CFRPlusSolver(game)
    seconds = 0.0
    while seconds == 0 or pyspiel.exploitability(game, solver.average_policy()) > gap:
        start = time.perf_counter()
        for _ in range(10):
            solver.evaluate_and_update_policy()
        seconds += time.perf_counter() - start
    return seconds


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["playouts", game_name]:
            print(playouts_a_second(game_name))
        case ["cfr", game_name, wanted_gap]:
            print(seconds_of_cfr(game_name, float(wanted_gap)))
        case _:
            sys.exit(__doc__)
