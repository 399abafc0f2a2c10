"""Errors, warnings and limits."""

import json
import pathlib
from collections.abc import Callable

import pytest
from conftest import Command

import ludex


def test_an_error_keeps_its_diagnostics(command: Command) -> None:
    pathlib.Path("bad.game").write_text("game Bad {\n  players a\n  var x: bool = flase\n}\ndef f = 1 + true\n")
    with pytest.raises(ludex.Error) as raised:
        ludex.load("bad.game")
    error, run = raised.value, command("solve", "bad.game", "--json")
    assert {name: getattr(error, name) for name in json.loads(run.stdout)["error"]} == json.loads(run.stdout)["error"]
    assert [own.line for own in error.diagnostics] == [3, 5]
    assert (error.file, error.column, type(error)) == ("bad.game", 17, ludex.Error)
    assert f"error: {error}" == run.stderr.rstrip()


def test_a_failed_assertion_keeps_what_was_printed() -> None:
    with pytest.raises(ludex.Error) as raised:
        ludex.run(text="print 1\nassert 1 == 2\nprint 3")
    assert (raised.value.diagnostics[0].kind, raised.value.line, raised.value.partial.output) == ("refuted", 2, ["1"])


def test_a_rule_that_fails_names_its_play() -> None:
    position = ludex.loads("game Up { players p\n var n: 0..=1 = 0\n move up { n += 1 } }").start.play("up")
    with pytest.raises(ludex.Error, match="in the step `up`, after up") as raised:
        position.play("up")
    assert (raised.value.line, raised.value.message) == (3, "2 is outside 0..=1")


def test_a_warning_names_the_callers_line() -> None:
    pathlib.Path("empty.game").touch()
    with pytest.warns(ludex.LudexWarning, match="is empty") as warned:
        ludex.load("empty.game")
    assert warned[0].filename == __file__


@pytest.mark.parametrize(("limit", "cause"), [({"timeout": 0.2}, "time limit of 0.2 s"), ({"memory": "2M"}, "2 MiB")])
def test_a_limit_holds_for_one_call(large: ludex.Game, limit: dict[str, float | str], cause: str) -> None:
    with pytest.raises(ludex.LimitError, match=cause):
        large.count(**limit)
    assert len(large.start.play(large.start.moves[0]).moves) == 7
    assert large.count(depth=4).plays == 7**4


def test_pythons_own_memory_does_not_count(nim: ludex.Game) -> None:
    held = b"x" * (200 << 20)
    assert nim.solve(memory=len(held) // 2).value == [1, -1]


def test_a_failed_sweep_keeps_its_rows(nim: ludex.Game) -> None:
    with pytest.raises(ludex.Error, match="zero") as raised:
        nim.eval("6 / k", sweep={"k": [2, 1, 0]})
    assert raised.value.partial.table == [[2, 3], [1, 6]]


def test_no_output_replaces_the_source() -> None:
    pathlib.Path("own.game").write_text("import nim\nuse Nim([1])\n")
    with pytest.raises(ludex.Error, match="would be lost"):
        ludex.load("own.game").convert("own.game")


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda _: ludex.load("missing.game"), ludex.Error, "no such file"),
        (lambda _: ludex.load("game A {\n}"), ludex.Error, "`loads` takes the text"),
        (lambda _: ludex.loads("").holds("1 + 1"), ludex.Error, "no formula"),
        (lambda _: ludex.load("std:nin"), ludex.Error, "did you mean `nim`"),
        (lambda _: ludex.load("std:nim", engine="fast"), ludex.Error, "one of 'jit', 'interp'"),
        (lambda _: ludex.load("std:nim", time_out=1), TypeError, "time_out"),
        (lambda _: ludex.loads("").solve(), ludex.Error, "no game in use"),
        (lambda _: ludex.Game(), TypeError, "ludex.load"),
        (lambda game: game.after("take(0, 2)"), ludex.Error, "leads to no position"),
        (lambda game: game.after("take(0, 1)", game="Nim"), TypeError, "game"),
        (lambda game: game.solve(al=True), TypeError, "'al'"),
        (lambda game: game.solve(all=True, value_only=True), ludex.Error, "exclude each other"),
        (lambda game: game.solve(timeout=float("nan")), ludex.Error, "seconds above 0"),
        (lambda game: game.solve(memory="lots"), ludex.Error, "such as '4G'"),
        (lambda game: game.solve(threads=0), ludex.Error, "from 1 up"),
        (lambda game: game.solve(process=0), ludex.Error, "need each other"),
        (lambda game: game.solve(output="table.csv"), ludex.Error, "needs `sweep`"),
        (lambda game: game.solve(sweep={"size": [1]}), ludex.Error, "no parameter `size`"),
        (lambda game: game.solve().valu, AttributeError, "the fields are value, "),
        (lambda game: game.count(depth=-1), ludex.Error, "`depth` cannot be -1"),
        (lambda game: game.count(depth="3"), TypeError, "`depth`"),
        (lambda game: game.playout(0), ludex.Error, "`n` cannot be 0"),
        (lambda game: game.draw().save("nim.png"), ludex.Error, ".svg, .html, .dot or .tex"),
        (lambda game: game.draw("missing/nim.svg"), ludex.Error, "no such folder"),
        (lambda game: game.eval("-" * 100_000 + "1"), ludex.Error, "nest"),
    ],
)
def test_misuse_is_explained(nim: ludex.Game, call: Callable[[ludex.Game], object], kind: type, cause: str) -> None:
    with pytest.raises(kind, match=cause):
        call(nim)
    assert nim.solve().best == ["take(1, 1)"]
