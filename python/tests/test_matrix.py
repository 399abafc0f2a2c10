"""Games from arrays."""

import itertools
from decimal import Decimal
from fractions import Fraction
from typing import Any
from xml.etree import ElementTree

import numpy
import pandas
import pytest

import ludex


@pytest.mark.parametrize("shape", [(2, 3), (3, 2, 4)])
def test_pure_equilibria_are_those_of_brute_force(shape: tuple[int, ...]) -> None:
    arrays = numpy.random.default_rng(len(shape)).integers(-3, 4, (len(shape), *shape))
    game = ludex.matrix(*arrays)
    is_stable = numpy.all([own == own.max(axis=axis, keepdims=True) for axis, own in enumerate(arrays)], axis=0)
    found = [tuple(own.index(1) for own in one.strategy) for one in game.nash(pure=True).equilibria]
    assert found and sorted(found) == list(map(tuple, numpy.argwhere(is_stable)))
    for cell in itertools.product(*map(range, shape)):
        assert game.start.play(*(f"m{index}" for index in cell)).payoff == [own[cell] for own in arrays]


def test_one_table_is_zero_sum() -> None:
    assert ludex.matrix([[3, -1], [-2, 1]]).solve().value == [Fraction(1, 7), Fraction(-1, 7)]
    assert ludex.matrix(numpy.array([[200]], dtype=numpy.uint8)).solve().value == [200, -200]


def test_one_list_is_a_choice_of_one_player() -> None:
    assert ludex.matrix([1, 3, 2]).solve().best == ["m1"]


def test_each_kind_of_number_is_exact() -> None:
    given = [0.1, numpy.float32(0.1), Fraction(1, 3), "1/3", Decimal("2.5"), 1e-30, 10**30 + 1, True, -0.0]
    meant = [*map(Fraction, ["1/10", "1/10", "1/3", "1/3", "5/2", "1e-30"]), 10**30 + 1, 1, 0]
    assert [cell[0] for cell in ludex.matrix([given]).matrix().payoffs] == meant
    assert ludex.matrix(numpy.full((1, 1), 0.1, dtype=numpy.float32)).solve().value[0] == Fraction(1, 10)


def test_labels_stay_text() -> None:
    labels = ['a" } { "b', "<script>alert(1)</script>", "back\\", "end", "é & ü"]
    game = ludex.matrix(numpy.arange(10).reshape(5, 2), players=["Player 1", "if"], moves=[labels, [1, 2]])
    assert [name.strip("`") for name in game.matrix().strategies[0]] == labels
    shown = list(ElementTree.fromstring(game.draw().svg).itertext())
    assert labels[1] in "".join(text.strip() for text in shown)
    for row, move in enumerate(game.start.moves_of("Player 1")):
        end = game.start.play(move, game.start.moves_of(1)[0])
        assert end.payoff == game.start.play(*end.history).payoff == game.after(*end.history).start.payoff
        assert end.payoff == [2 * row, -2 * row]


def test_a_frame_gives_its_labels() -> None:
    frame = pandas.DataFrame([[3, 0], [5, 1]], index=["quiet", "confess"], columns=["quiet", "confess"])
    assert ludex.matrix(frame, frame.T).undominated().undominated == [["confess"], ["confess"]]
    with pytest.raises(ludex.Error, match="same order"):
        ludex.matrix(frame, frame.iloc[::-1])


@pytest.mark.parametrize(
    ("arrays", "keywords", "cause"),
    [
        ([[[1, float("nan")]]], {}, r"array 1 has no payoff at \[0, 1\]: nan"),
        ([[[1]], [[float("inf")]]], {}, "array 2 .* inf is not a finite number"),
        ([[[1, None]]], {}, "None is not"),
        ([[[1j]]], {}, "1j is not"),
        ([numpy.ma.array([[1, 2]], mask=[[0, 1]])], {}, "no payoff at"),
        ([[[1, 2], [3]]], {}, "differ in length"),
        ([[[1, 2]], [[1], [2]]], {}, r"\(1, 2\) and \(2, 1\)"),
        ([[[1]], [[1]], [[1]]], {}, "an axis for each player"),
        ([[[]]], {}, "no empty one"),
        ([[[1, 2]]], {"moves": [["a"], ["b", "b"]]}, "2 different labels"),
        ([[[1, 2]]], {"players": "ab"}, "2 different labels"),
    ],
)
def test_bad_arrays_are_explained(arrays: Any, keywords: Any, cause: str) -> None:
    with pytest.raises(ludex.Error, match=cause):
        ludex.matrix(*arrays, **keywords)
