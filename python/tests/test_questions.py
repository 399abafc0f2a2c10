"""The methods of a game, against the command and against known values."""

import inspect
import json
import pathlib
import re
import shutil
from fractions import Fraction
from typing import Any

import numpy
import pytest
from conftest import Command

import ludex
from ludex._call import Options

SUBTRACTION = """
game Subtraction(size: int, most = 2) {
  players first, second
  var left: 0..=size = size
  move take(n in 1..=min(most, left)) { left -= n }
  win(p) when stuck and mover != p
}
"""


def same(ours: Any, theirs: Any) -> bool:
    """JSON has fractions and approximate payoffs as strings."""
    if isinstance(ours, dict):
        return list(ours) == list(theirs) and same(list(ours.values()), list(theirs.values()))
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(theirs, str) and not isinstance(ours, str):
        return ours == (float(theirs) if isinstance(ours, float) else Fraction(theirs))
    return bool(ours == theirs)


@pytest.mark.parametrize(
    ("line", "arguments", "keywords"),
    [
        ("solve std:kuhn --strategies", (), {"strategies": True}),
        ("solve std:kuhn --gap 0.01 --decimal", (), {"gap": 0.01, "decimal": True}),
        ("solve std:nim --game Nim([2,3]) --all --after take(0,1)", (), {"game": "Nim([2,3])", "all": True, "after": "take(0,1)"}),
        ("solve std:centipede --ties optimistic --value-only", (), {"ties": "optimistic", "value_only": True}),
        ("nash std:signalling --sequential", (), {"sequential": True}),
        ("nash std:matrices --game HawkDove --leader row", (), {"game": "HawkDove", "leader": "row"}),
        ("nash std:matrices --game HawkDove --logit 0.5 --decimal 2", (), {"game": "HawkDove", "logit": 0.5, "decimal": 2}),
        ("nash std:matrices --game HawkDove --correlated", (), {"game": "HawkDove", "correlated": True}),
        ("count std:kuhn --tree --engine interp", (), {"tree": True, "engine": "interp"}),
        ("count std:nim --game Nim([n]) --sweep n=1..4", (), {"game": "Nim([n])", "sweep": {"n": range(1, 4)}}),
        ("undominated std:centipede --weak --reduced", (), {"weak": True, "reduced": True}),
        ("matrix std:centipede --reduced", (), {"reduced": True}),
        ("evolve std:matrices --game HawkDove --from 0.9,0.1 --time 2", (), {"game": "HawkDove", "from_": [0.9, 0.1], "time": 2}),
        ("playout std:kuhn -n 100 --seed 1 --engine jit", (100,), {"seed": 1, "engine": "jit"}),
        ("match std:nim greedy random -n 20 --seed 3", ("greedy", "random"), {"n": 20, "seed": 3}),
        ("explain std:nim", (), {}),
        ("convert std:kuhn -o kuhn.efg", ("kuhn.efg",), {}),
    ],
)  # fmt: skip
def test_a_method_answers_as_its_command(command: Command, line: str, arguments: Any, keywords: Any) -> None:
    name, source, *_ = words = line.split()
    result = getattr(ludex.load(source), name)(*arguments, **keywords)
    fields = json.loads(command(*words, "--json").stdout)
    assert same(result, fields), (result, fields)
    assert all(getattr(result, field) is result[field] for field in fields)
    assert name == "convert" or str(result) == command(*words).stdout.rstrip("\n")


def test_each_command_is_a_method_and_each_flag_a_keyword(command: Command) -> None:
    listed = command("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    names = set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"repl", "lsp", "completions", "help"}
    assert len(names) >= 15
    for name in names:
        parameters = inspect.signature(getattr(ludex.Game, name, None) or getattr(ludex, name)).parameters
        keywords = {word.rstrip("_") for word in parameters} | Options.__optional_keys__
        flags = re.findall(r"^ +(?:-\w, )?--([\w-]+)", command(name, "--help").stdout, re.MULTILINE)
        assert {flag.replace("-", "_") for flag in flags} - keywords == {"json", "help"}, name


def test_the_surface_is_what_was_promised() -> None:
    public = {name for name in vars(ludex) if not name.startswith("_")} - {"openspiel", "pettingzoo"}
    assert public == {*ludex.__all__, "load_ipython_extension"}
    for owner in [ludex, ludex.Game, ludex.Position, ludex.Result, ludex.Picture]:
        members = [member for name, member in vars(owner).items() if not name.startswith("_")]
        assert all(member.__doc__ for member in members)


def test_exact_numbers_are_ints_and_fractions(nim: ludex.Game) -> None:
    assert ludex.load("std:kuhn").solve().value == [Fraction(-1, 18), Fraction(1, 18)]
    assert [type(own) for own in nim.solve().value] == [int, int]
    assert nim.eval("[1/2, 4/2]") == [Fraction(1, 2), 2]
    assert nim.eval("pow(7/2, 6000)") == Fraction(7, 2) ** 6000
    assert (nim.eval("mover"), nim.eval("end"), nim.eval("pile")) == ("alice", False, [1, 2])


def test_after_leaves_the_game_as_it_is(nim: ludex.Game) -> None:
    left, right = nim.after("take(0, 1)"), nim.after("take(1, 1)")
    assert [game.eval("pile") for game in (left, nim, right, left)] == [[0, 2], [1, 2], [1, 1], [0, 2]]
    assert [game.holds("wins(alice)") for game in (left, nim, right)] == [False, True, True]
    assert nim.eval("pile", game="Nim([5])") == [5]
    assert nim.eval("pile") == [1, 2]
    assert nim.after(" ") is nim


def test_an_announcement_leaves_the_model_as_it_is() -> None:
    children = ludex.load("std:muddy_children")
    told = children.after("!someone_is_muddy")
    assert told.count().positions == children.count().positions - 1
    assert [game.holds("positions(not someone_is_muddy) == 0") for game in (told, children)] == [True, False]


def test_a_formula_means_what_it_does_in_each_game() -> None:
    game = ludex.loads(SUBTRACTION, game="Subtraction(3)")
    assert [game.holds("size == 3", game=chosen) for chosen in (None, "Subtraction(4)", None)] == [True, False, True]


def test_a_parity_game_can_be_solved_and_stepped_through() -> None:
    pathlib.Path("small.pg").write_text("parity 2;\n0 2 0 1,2;\n1 1 1 1;\n2 4 1 0;\n")
    game = ludex.load("small.pg")
    there = game.start.play(game.start.moves[0]).game
    assert there.start.movers != game.start.movers
    assert there.eval("mover") != game.eval("mover")
    assert game.solve().won_by_even == [0, 2]


def test_a_source_needs_no_game() -> None:
    letters = ludex.loads("atoms p, q")
    assert (letters.holds("valid(p or not p)"), letters.holds("valid(p or q)")) == (True, False)


def test_a_game_may_wait_for_its_arguments() -> None:
    family = ludex.loads(SUBTRACTION)
    assert family.solve(game="Subtraction(3)").value == [-1, 1]
    with pytest.raises(ludex.Error, match="`size` is missing"):
        family.solve()


def test_a_sweep_goes_into_pandas() -> None:
    sweep = ludex.loads(SUBTRACTION).solve(sweep={"size": numpy.arange(1, 7), "most": "2..=3"})
    frame = sweep.to_pandas()
    assert len(frame) == 12
    assert list(frame["value first"] < 0) == list(frame["size"] % (frame["most"] + 1) == 0)
    assert sweep.rows[0].best == ["take(1)"]
    assert "<svg" in sweep.draw().svg


def test_a_sweep_keeps_the_arguments_and_the_moves_of_its_game() -> None:
    game = ludex.loads(SUBTRACTION, game="Subtraction(9, most = 4)").after("take(4)").start.play("take(1)").game
    assert game.eval("left", sweep={"size": [5, 8]}).table == [[5, 0], [8, 3]]
    assert game.eval("left", sweep={"k": [1, 2]}, after="take(k)").table == [[1, 3], [2, 2]]


def test_a_sweep_takes_floats_as_decimals(nim: ludex.Game) -> None:
    sweep = nim.eval("2 * p", sweep={"p": numpy.linspace(0, 1, 11)}, output="table.csv")
    assert list(sweep.to_pandas(exact=True)["value"]) == [Fraction(k, 5) for k in range(11)]
    assert sweep.to_pandas()["value"].dtype == float
    assert len(pathlib.Path("table.csv").read_text().splitlines()) == 12


@pytest.mark.parametrize("suffix", ["svg", "html", "dot", "tex"])
def test_a_picture_saves_what_the_command_draws(command: Command, nim: ludex.Game, suffix: str) -> None:
    picture = nim.draw(solve=True, mark="balanced")
    assert list(pathlib.Path().iterdir()) == []
    picture.save(pathlib.Path(f"ours.{suffix}"))
    command("draw", "std:nim", "--game", "Nim([1, 2])", "--solve", "--mark", "balanced", "-o", f"theirs.{suffix}")
    drawn = pathlib.Path(f"theirs.{suffix}").read_text()
    assert pathlib.Path(f"ours.{suffix}").read_text() == drawn
    assert (picture.svg == drawn) == (suffix == "svg")
    assert picture.as_ == "tree"


def test_a_person_can_play(
    nim: ludex.Game, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    typed = iter(["nonsense", "take(1, 2)"])
    monkeypatch.setattr("builtins.input", lambda _prompt: next(typed))
    assert nim.play(against="solver").payoff == [-1, 1]
    shown = capsys.readouterr()
    assert "take(0, 1)" in shown.out
    assert "nonsense" in shown.err


def test_a_store_is_made_and_read(nim: ludex.Game) -> None:
    assert nim.solve(all=True, store="store").positions == nim.count().positions
    assert nim.match("solver", "random", n=5, store="store").wins == [5, 0]
    shutil.rmtree("store")
    assert nim.solve(game="Nim([1, 2])") == ludex.load("std:nim", game="Nim([1, 2])").solve() == nim.solve()


def test_files_are_run_checked_and_formatted() -> None:
    file = pathlib.Path("sums.game")
    file.write_text("print 1/2+1/3\n")
    assert ludex.run(file).output == ["5/6"]
    ludex.check(file)
    with pytest.raises(ludex.Error, match="not formatted"):
        ludex.fmt(file, check=True)
    assert ludex.fmt(file).changed == ["sums.game"]
    assert file.read_text() == ludex.fmt(text="print 1/2+1/3").text != "print 1/2+1/3\n"
