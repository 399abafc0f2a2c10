"""A command with its game and its flags."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ._call import Call
from ._result import Path, Picture, Result
from ._stored import Reduced, reduced, restores

if TYPE_CHECKING:
    from ._game import Game


@restores("question")
class Question(NamedTuple):
    """A picture keeps its question, to be drawn again in another format."""

    game: Game
    command: str
    flags: dict[str, Any]

    def ask(self, call: Call | None = None, **more: object) -> Result:
        game = self.game
        if self.flags.get("store") is not None:
            # A session keeps a store once it has used one, which would change the game.
            game = game._of(game._recipe, game._settings, None)
        native = game._loaded if "parameters" in self.flags else game._native
        return native.ask(call or game._call(), self.command, self.flags | more)

    def drawable(self, output: Path | None) -> Result:
        """The answer, which can draw itself later."""
        result = self.ask(output=output)
        result._drawing = self
        return result

    def picture(self, output: Path | None) -> Picture:
        """Writes the picture, or without a file keeps it as SVG."""
        call = self.game._call()
        call.keeps_output = output is None
        if output is None:
            fields = self.ask(call, output="<picture>.svg") | {"output": None}
            return Picture(fields.items(), self, call.kept.decode())
        return Picture(self.ask(call, output=output).items(), self, None)

    def __reduce__(self) -> Reduced:
        return reduced("question", *self)
