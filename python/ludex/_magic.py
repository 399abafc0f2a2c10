"""The cell magic `%%ludex`."""

import keyword
import re
from typing import Any

from ._call import Options, Settings
from ._errors import Error
from ._game import Game
from ._recipe import mentions

# A line such as `:show`, which is one of the REPL's own commands.
_COMMAND = re.compile(r"^([ \t]*:[a-z].*)$", re.MULTILINE)
_DECLARED = re.compile(r"^(?:game|model)[ \t]+(\w+|`.+?`)", re.MULTILINE)


class Cells:
    """The cells of one notebook, which share their names and their game as the inputs of a REPL do."""

    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables
        self.game = Game._blank(Options())

    def ludex(self, line: str, cell: str) -> None:
        """Runs the cell as Ludex source, after the cells that have run before it. A cell that fails changes nothing.

        If a cell declares a game and uses none, that game comes into use at its end. `%%ludex NAME` also gives Python
        the game in use, as the variable NAME.
        """
        name = line.strip()
        try:
            if name and (not name.isidentifier() or keyword.iskeyword(name)):
                raise Error(f"only the name of a variable may follow `%%ludex`, and not `{name}`")
            game, lines_before = self.game, 1
            for text in _COMMAND.split(cell):
                if text.strip():
                    game = game._then("input", "\n" * lines_before + text, Settings())
                lines_before += text.count("\n")
                if (declared := _DECLARED.findall(text)) and not mentions(text, "use"):
                    game = game._then("default", declared[-1], Settings())
        except Error as error:
            # The frames of the magic would only hide the diagnostic. IPython shows these lines in their place.
            lines = "\n\n".join(map(str, error.diagnostics)).splitlines()
            vars(error)["_render_traceback_"] = lambda: lines
            raise
        self.game = game
        if name:
            self.variables[name] = game
