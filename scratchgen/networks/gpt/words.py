"""Lines into tokens, and the model's chances into new lines."""

from scratchgen.networks.gpt.model import CHANCES, FORWARD, TARGETS, Model
from scratchgen.networks.gpt.softmax import CHOICE, chance
from scratchgen.networks.gpt.table import TOKENS
from scratchgen.scratch.builder import (
    argument,
    define,
    if_,
    join,
    random_fraction,
    repeat_until,
    signature,
)
from scratchgen.scratch.tree import Expression, List, Script, Variable, block

BOUNDARY = "(start or end)"  # token 1
ALPHABET, SAMPLES = List("alphabet"), List("new words")
TEMPERATURE = Variable("temperature")

READ, WRITE = signature("read %s", "line"), signature("write a word")

_MOST_SAMPLES = 100
_NEVER = -1_000_000  # as the score of ending before the first letter
_AT, _TOKEN = Variable("letter number"), Variable("token")
_WORD, _LUCK = Variable("word"), Variable("luck")


def scripts(model: Model) -> list[Script]:
    return [_read(), _write(model)]


def _read() -> Script:
    line = argument("line")

    def letter(number: Expression) -> Expression:
        return block("operator_letter_of", number, line)

    return define(
        READ,
        TOKENS.clear(),
        TARGETS.clear(),
        TOKENS.add(1),
        _AT.set(1),
        repeat_until(
            block("operator_gt", _AT, block("operator_length", line)),
            _TOKEN.set(block("data_itemnumoflist", letter(_AT), ALPHABET)),
            if_(
                _TOKEN.equals(0),
                _TOKEN.set(
                    block("data_itemnumoflist", join(letter(_AT), letter(_AT + 1)), ALPHABET)
                ),
                _AT.change(1),
            ),
            TOKENS.add(_TOKEN),
            TARGETS.add(_TOKEN),
            _AT.change(1),
        ),
        TARGETS.add(1),
        comment="A letter's token is its place in 'alphabet'. Token 1 starts and ends each line. "
        "Scratch counts an emoji as two letters, so a letter that is not found is tried as a pair.",
    )


def _write(model: Model) -> Script:
    return define(
        WRITE,
        _WORD.set(""),
        TOKENS.clear(),
        TOKENS.add(1),
        CHOICE.set(0),
        repeat_until(
            CHOICE.equals(1) | TOKENS.length().equals(model.table.positions),
            FORWARD(),
            model.scores.values.items.replace(1, _NEVER),
            CHANCES(TOKENS.length(), TEMPERATURE),
            _LUCK.set(random_fraction()),
            CHOICE.set(0),
            repeat_until(
                (_LUCK < 0) | CHOICE.equals(model.tokens),
                CHOICE.change(1),
                _LUCK.change(0 - chance(CHOICE)),
            ),
            if_(CHOICE > 1, TOKENS.add(CHOICE), _WORD.set(join(_WORD, ALPHABET.item(CHOICE)))),
        ),
        block("data_insertatlist", _WORD, 1, SAMPLES),
        SAMPLES.delete(_MOST_SAMPLES + 1),
        comment="Picks each next letter by its chance, until it picks the end, which may not "
        "come first. A temperature under 1 favours likely letters, and one over 1 gives stranger "
        "words.",
    )
