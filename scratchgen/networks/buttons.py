"""Buttons on the stage, so that a project can be used by touch alone."""

from dataclasses import dataclass

from scratchgen.scratch.builder import broadcast, if_else, when_flag_clicked
from scratchgen.scratch.project import Costume, Sprite
from scratchgen.scratch.tree import Block, Script, Statements, block, stack
from scratchgen.support.templating import rendered

_HEIGHT = 32
_SECONDS_TO_CONFIRM = 3


@dataclass(frozen=True)
class Button:
    """It broadcasts its name. It is placed as monitors are, from the stage's top left corner."""

    name: str
    left: float
    top: int
    width: int
    is_main: bool = False

    def costume(self, label: str, *, warning: bool = False) -> Costume:
        look = "warning" if warning else "main" if self.is_main else "plain"
        picture = rendered("button.svg", label=label, width=self.width, height=_HEIGHT, look=look)
        return Costume(label, picture, (self.width / 2, _HEIGHT / 2))

    def sprite(self, *scripts: Script, costumes: tuple[Costume, ...] = ()) -> Sprite:
        return Sprite(
            self.name.capitalize(),
            scripts or [when_clicked(broadcast(self.name))],
            costumes=costumes or [self.costume(self.name.capitalize())],
            x=self.left + self.width / 2 - 240,
            y=180 - self.top - _HEIGHT / 2,
        )

    def careful_sprite(self, question: str) -> Sprite:
        """For a button that erases something: it takes a second tap."""
        usual, asking = self.costume(self.name.capitalize()), self.costume(question, warning=True)
        tapped = if_else(
            block("looks_costumenumbername", "number").equals(1),
            [_wear(asking), block("control_wait", _SECONDS_TO_CONFIRM)],
            broadcast(self.name),
        )
        scripts = when_clicked(tapped, _wear(usual)), when_flag_clicked(_wear(usual))
        return self.sprite(*scripts, costumes=(usual, asking))


def when_clicked(*body: Statements) -> Script:
    return Script(block("event_whenthisspriteclicked"), stack(*body))


def take_over() -> Block:
    """Scripts share the model's lists, so only one may run. Each then goes on with the training."""
    return block("control_stop", "other scripts in sprite")


def _wear(costume: Costume) -> Block:
    return block("looks_switchcostumeto", costume.name)
