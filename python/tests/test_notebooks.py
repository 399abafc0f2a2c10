"""The cell magic, the tutorial notebook, and the examples of the manual."""

import doctest
import pathlib
import pickle
import re
from typing import Any

import nbclient
import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell

import ludex

ROOT = pathlib.Path(__file__).parents[2]
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if b"```pycon" in page.read_bytes()]

COUNTER = """game Counter(top = 2) {
  players p
  var n: 0..=top = 0
  move up when n < top { n += 1 }
}
"""


@pytest.fixture
def shell(monkeypatch: pytest.MonkeyPatch, folder: pathlib.Path) -> Any:
    monkeypatch.setenv("IPYTHONDIR", str(folder))
    own = InteractiveShell()
    ludex.load_ipython_extension(own)
    return own


def test_cells_share_their_names(shell: Any, capsys: pytest.CaptureFixture[str]) -> None:
    shell.run_cell_magic("ludex", "first", COUNTER)
    shell.run_cell_magic("ludex", "second", "play up\nn + 10\n:moves\n")
    assert capsys.readouterr().out == "11\np: up\n"
    first, second = shell.user_ns["first"], shell.user_ns["second"]
    assert (first.eval("n"), second.eval("n")) == (0, 1)
    assert first.count(sweep={"top": [4]}).table == [[4, 5]]
    with pytest.raises(ludex.Error, match="needs `game`"):
        second.count(sweep={"top": [4]})

    shell.run_cell_magic("ludex", "first", COUNTER.replace("2", "3"))
    assert (shell.user_ns["first"].eval("top"), first.eval("top")) == (3, 2)
    # Another engine makes the game again, as a pickle does.
    assert second.eval("n", engine="interp") == 1
    assert not capsys.readouterr().out


def test_a_cell_that_fails_changes_nothing(shell: Any, capsys: pytest.CaptureFixture[str]) -> None:
    shell.run_cell_magic("ludex", "", COUNTER)
    error = shell.run_cell("%%ludex game\nplay up\n:show\nassert n == 5").error_in_exec
    assert (error.line, pickle.loads(pickle.dumps(error)).line) == (4, 4)
    assert "Traceback" not in capsys.readouterr().out
    assert "game" not in shell.user_ns
    shell.run_cell_magic("ludex", "", "n")
    assert capsys.readouterr().out == "0\n"


def test_the_tutorial_runs_and_a_kernel_shows_progress(monkeypatch: pytest.MonkeyPatch, folder: pathlib.Path) -> None:
    monkeypatch.setenv("IPYTHONDIR", str(folder))
    notebook = nbformat.read(ROOT / "examples/tutorial.ipynb", as_version=4)
    spy = "from ludex._progress import Bar\nBar.clear = lambda _: None\n"
    long_call = (
        "try: ludex.load('std:hex', engine='interp').playout(10**12, timeout=1.5)\nexcept ludex.LimitError: pass"
    )
    notebook.cells.append(nbformat.v4.new_code_cell(spy + long_call))
    nbclient.execute(notebook, timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert sum("image/svg+xml" in output.get("data", {}) for output in outputs) >= 4
    assert any("seat[0] -1/18" in output.get("data", {}).get("text/plain", "") for output in outputs)
    assert "<progress value=" in outputs[-1].data["text/html"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_is_true(page: pathlib.Path) -> None:
    # A blank line in place of each closing fence ends the example's output, and keeps the lines' numbers.
    text = re.sub("^```$", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples)
    assert outcome.attempted and not outcome.failed
