"""Pickles, which must open in another process and in every later release."""

import concurrent.futures
import multiprocessing
import operator
import pathlib
import pickle
import shutil
from fractions import Fraction
from typing import Any

import pytest

import ludex
from ludex import _stored


def samples() -> dict[str, Any]:
    """One of each kind. The files of `stored` are pickles of this, and the sources are gone before one is opened."""
    sources = pathlib.Path("sources")
    (sources / "parts").mkdir(parents=True)
    (sources / "parts/size.game").write_text("def size = 4\n")
    (sources / "main.game").write_text('import nim\nimport "parts/size.game"\nuse Nim([size, 2])\n', encoding="utf-16")
    from_files = ludex.load(sources / "main.game", engine="interp", timeout=60).after("take(0, 1)")
    shutil.rmtree(sources)
    position = ludex.matrix([[1, 2], [3, Fraction(9, 2)]]).start.play("m1", "m1")
    with pytest.raises(ludex.Error) as raised:
        ludex.run(text="print 1\nassert false")
    return {
        "files": from_files,
        "walked": from_files.start.play("take(1, 2)").game,
        "model": ludex.load("std:muddy_children").after("!someone_is_muddy"),
        "position": position,
        "result": ludex.load("std:matrices", game="HawkDove").nash(symmetric=True),
        "sweep": ludex.load("std:nim").count(game="Nim([n])", sweep={"n": [1, 2]}),
        "picture": from_files.draw(depth=1),
        "error": raised.value,
        "limit": ludex.LimitError("too large"),
    }


def check(opened: dict[str, Any]) -> bool:
    assert (opened["files"].eval("pile"), opened["walked"].eval("pile")) == ([3, 2], [3, 0])
    assert opened["model"].holds("positions(not someone_is_muddy) == 0")
    assert opened["position"].payoff == [Fraction(9, 2), Fraction(-9, 2)]
    assert opened["result"].equilibria[0].exact
    assert "symmetric" in str(opened["result"])
    assert opened["sweep"].table == [[1, 2], [2, 4]]
    assert "positions" in opened["sweep"].draw().svg
    opened["picture"].save("tree.dot")
    assert "take(0, 3)" in opened["picture"].svg and "take(0, 3)" in pathlib.Path("tree.dot").read_text()
    error = opened["error"]
    assert (error.line, error.partial.output, "assert false" in str(error)) == (2, ["1"], True)
    assert isinstance(opened["limit"], ludex.LimitError)
    return True


def test_the_pickles_of_each_version_open() -> None:
    for version in range(1, _stored.VERSION + 1):
        assert check(pickle.loads((pathlib.Path(__file__).parent / f"stored/{version}.pickle").read_bytes()))


def test_a_later_version_is_refused(monkeypatch: pytest.MonkeyPatch, nim: ludex.Game) -> None:
    with monkeypatch.context() as later:
        later.setattr(_stored, "VERSION", _stored.VERSION + 1)
        stored = pickle.dumps(nim)
    with pytest.raises(ludex.Error, match="later release"):
        pickle.loads(stored)


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_pool_of_processes_works(nim: ludex.Game, method: str) -> None:
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(check, samples()).result(60)
        assert pool.submit(nim.solve).result(60) == nim.solve()
        assert pool.submit(nim.start.play, "take(0, 1)").result(60) == nim.start.play("take(0, 1)")
        assert pool.submit(operator.methodcaller("eval", "1 + pil"), nim).exception(60).column == 5
