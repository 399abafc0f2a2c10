"""The games on which batches, OpenSpiel and PettingZoo are tried."""

import pathlib

import ludex

ROOT = pathlib.Path(__file__).parents[2]

# A source, a game in it, and a horizon that keeps its plays short.
Entry = tuple[str, str | None, int | None]

LIBRARY: list[Entry] = [
    ("std:breakthrough", "Breakthrough(3, 5)", None),
    ("std:centipede", None, None),
    ("std:chess", None, 6),
    ("std:chomp", None, None),
    ("std:connect_four", None, None),
    ("std:domineering", "Domineering(3, 3)", None),
    ("std:draughts", None, 6),
    ("std:driver", None, None),
    ("std:geography", "Geography(3, [(0, 1), (1, 2), (0, 2)])", None),
    ("std:go", "Go(3, 3)", 20),
    ("std:gomoku", "Gomoku(5)", None),
    ("std:goofspiel", "Goofspiel(3)", None),
    ("std:hex", "Hex(2)", None),
    ("std:kuhn", "Kuhn(3)", None),
    ("std:leduc", None, None),
    ("std:liars_dice", None, None),
    ("std:matrices", "HawkDove", None),
    ("std:nim", None, None),
    ("std:othello", "Othello(4)", None),
    ("std:resistance", "Resistance(3, 1, [2, 2], 2)", None),
    ("std:sabotage", "Sabotage([(0, 1), (0, 1), (1, 2), (1, 2)], 0, 2)", None),
    ("std:signalling", None, None),
    ("std:subtraction", None, None),
    ("std:tic_tac_toe", None, None),
]

ODD: list[Entry] = [
    (str(ROOT / "tests/suite/learning/odd.game"), game, horizon)
    for game, horizon in [
        ("Orchard", None),
        ("Lottery", None),
        ("Circle", 3),
        ("Sparse", None),
        ("Guess", None),
        ("Dice", None),
        ("Zoo", None),
        ("Fog", None),
        ("Dark", None),
        ("Crowd(5)", None),
        ("dual(Kuhn)", None),
        ("repeated(Kuhn, 2)", None),
        ("repeated(Dilemma, 20)", None),
        ("repeated(Dilemma, discount = 3/4)", 6),
        ("sequence(Nim([1, 2]), choice(alice, Dilemma, Nim([3])))", None),
        ("bisimulation(Circle, Circle)", 8),
    ]
]

GAMES = LIBRARY + ODD


def name(entry: Entry) -> str:
    return entry[1] or entry[0]


def load(entry: Entry) -> ludex.Game:
    return ludex.load(entry[0], game=entry[1])


def odd(game: str) -> ludex.Game:
    return load((ODD[0][0], game, None))


def converted(game: ludex.Game, path: str) -> ludex.Game:
    """The game as another tool's file has it."""
    game.convert(path)
    return ludex.load(path)
