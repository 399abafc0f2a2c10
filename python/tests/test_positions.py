"""Stepping through games."""

from fractions import Fraction

import pytest

import ludex


def tree(position: ludex.Position) -> list[ludex.Position]:
    return [position] + [below for move in position.moves for below in tree(position.play(move))]


def expected(position: ludex.Position) -> Fraction:
    """What the first player gets, if everyone moves at random."""
    if position.payoff is not None:
        return Fraction(position.payoff[0])
    odds = position.probabilities or [Fraction(1, len(position.moves))] * len(position.moves)
    return sum(odd * expected(position.play(move)) for move, odd in zip(position.moves, odds, strict=True))


def test_kuhn_poker_has_its_known_tree() -> None:
    start = ludex.load("std:kuhn").start
    nodes = tree(start)
    assert (len(nodes), sum(node.is_end for node in nodes), sum(node.is_chance for node in nodes)) == (58, 30, 4)
    for player in (0, 1):
        assert len({node.information_set(player) for node in nodes if node.movers == [player]}) == 6
    assert expected(start) == Fraction(1, 8)


def test_equal_positions_are_one_key(nim: ludex.Game) -> None:
    assert len(set(tree(nim.start))) == nim.count().positions < len(tree(nim.start))
    assert nim.after("take(0, 1)").start == nim.start.play("take(0,1)") != nim.start
    assert ludex.load("std:nim", game="Nim([1, 2])").start != nim.start


def test_a_position_never_changes(nim: ludex.Game) -> None:
    position = nim.start
    position.moves.clear()
    later = position.play("take(1, 1)").play("take(0, 1)")
    assert (position.history, len(position.moves), position.payoff) == ([], 3, None)
    assert later.history == ["take(1, 1)", "take(0, 1)"]
    assert str(later) == str(nim.after("; ".join(later.history)))


def test_questions_are_asked_at_a_position(nim: ludex.Game) -> None:
    for position in tree(nim.start):
        first, second = position.game.eval("pile")
        assert position.game.solve().value[len(position.history) % 2] == (1 if first != second else -1)


def test_players_move_at_once() -> None:
    start = ludex.load("std:matrices", game="HawkDove").start
    assert (start.movers, start.moves_of("column")) == ([0, 1], ["column.dove", "column.hawk"])
    for step in [("hawk", "dove"), ("column.dove", "row.hawk"), ("row.hawk & column.dove",)]:
        assert (start.play(*step).payoff, start.play(*step).history) == ([4, 1], ["row.hawk & column.dove"])
    with pytest.raises(ludex.Error, match="one move by each"):
        start.play("row.hawk")


def test_earnings_are_discounted() -> None:
    game = ludex.loads("game Wage { players p\n discount 1/2\n move work { earn(p, 4) } }")
    assert game.start.play("work").play("work").earned == [6]


def test_what_is_not_there_is_named(nim: ludex.Game) -> None:
    with pytest.raises(ludex.Error, match=r"`take\(0, 2\)` is not a legal move here; the moves are take\(0, 1\)"):
        nim.start.play("take(0, 2)")
    with pytest.raises(ludex.Error, match="has ended"):
        nim.start.play("take(0, 1)").play("take(1, 2)").play("take(0, 1)")
    with pytest.raises(ludex.Error, match="no player -1"):
        nim.start.information_set(-1)
    with pytest.raises(TypeError, match="a move is a string"):
        nim.start.play(0)
    with pytest.raises(ludex.Error, match="3 are current"):
        _ = nim.after("any").start
