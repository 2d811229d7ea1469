"""Lines into tokens, and the model's chances into new lines."""

from scratchgen.compiler.driver import compiled_vector
from scratchgen.compiler.vectors.rows import Row, Slice
from scratchgen.formula import lookup
from scratchgen.networks.gpt.current_line import TARGETS, TOKENS
from scratchgen.networks.gpt.model import FORWARD, SCORES, Model
from scratchgen.scratch.builder import (
    argument,
    define,
    if_,
    if_else,
    join,
    random_fraction,
    repeat,
    repeat_until,
    signature,
)
from scratchgen.scratch.tree import Block, Expression, List, Script, Variable, block

BOUNDARY = "(start or end)"  # token 1
ALPHABET, SAMPLES = List("alphabet"), List("new words")
TEMPERATURE = Variable("temperature")

WORD_START = Variable("start of word")

READ, WRITE = signature("read %s", "line"), signature("write a word")
WRITE_FROM = signature("write a word that starts with %s", "start")
ASK = signature("ask for the start of a word", warp=False)
_TIDY = signature("take %s as the start", "typed")

_CHOICES, _CHANCES = List("scores to choose by"), List("chances")
_MOST_SAMPLES = 100
_NEVER = -1_000_000  # as the score of ending before the first letter
_AT, _TOKEN = Variable("letter number"), Variable("token")
_WORD, _LUCK, _CHOICE = Variable("word"), Variable("luck"), Variable("choice")


def scripts(model: Model) -> list[Script]:
    return [_read(), define(WRITE, WRITE_FROM("")), _write(model), *_asking(model)]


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
    tokens, softmax = model.sizes.tokens, compiled_vector(lookup.vector_function("softmax"))
    row = Row(tokens, Slice(_CHOICES), unroll=False)
    last_score = SCORES.item(SCORES.length() - tokens + _CHOICES.length() + 1)
    return define(
        WRITE_FROM,
        READ(argument("start")),
        _WORD.set(""),
        _AT.set(1),
        repeat(
            TOKENS.length() - 1,
            _AT.change(1),
            _WORD.set(join(_WORD, ALPHABET.item(TOKENS.item(_AT)))),
        ),
        _CHOICE.set(0),
        repeat_until(
            _CHOICE.equals(1) | TOKENS.length().equals(model.sizes.positions),
            FORWARD(),
            SCORES.replace(1, _NEVER),
            _CHOICES.clear(),
            repeat(tokens, _CHOICES.add(last_score / TEMPERATURE)),
            _CHANCES.clear(),
            softmax.forward(row, lambda chance, _: _CHANCES.add(chance)),
            _LUCK.set(random_fraction()),
            _CHOICE.set(0),
            repeat_until(
                (_LUCK < 0) | _CHOICE.equals(tokens),
                _CHOICE.change(1),
                _LUCK.change(0 - _CHANCES.item(_CHOICE)),
            ),
            if_(_CHOICE > 1, TOKENS.add(_CHOICE), _WORD.set(join(_WORD, ALPHABET.item(_CHOICE)))),
        ),
        block("data_insertatlist", _WORD, 1, SAMPLES),
        SAMPLES.delete(_MOST_SAMPLES + 1),
        comment="Picks each next letter by its chance, until it picks the end, which may not "
        "come first. A temperature under 1 favours likely letters, and one over 1 gives stranger "
        "words.",
    )


def _asking(model: Model) -> list[Script]:
    typed, longest = argument("typed"), model.sizes.positions - 1
    letter = block("operator_letter_of", _AT, typed)
    has_stranger = block("data_listcontainsitem", TOKENS, 0)

    def ask(question: str) -> Block:
        return block("sensing_askandwait", question)

    return [
        define(
            ASK,
            ask("How should the words start?"),
            _TIDY(block("sensing_answer")),
            repeat_until(
                ~(has_stranger | (TOKENS.length() > longest + 1)),
                if_else(
                    has_stranger,
                    ask("It only knows the letters that it learnt from. Try another start."),
                    ask(f"Its words have {longest} letters at most. Try a shorter start."),
                ),
                _TIDY(block("sensing_answer")),
            ),
        ),
        define(
            _TIDY,
            WORD_START.set(""),
            _WORD.set(""),
            _AT.set(0),
            repeat(
                block("operator_length", typed),
                _AT.change(1),
                if_(~letter.equals(" ") | ~_WORD.equals(""), _WORD.set(join(_WORD, letter))),
                if_(~letter.equals(" "), WORD_START.set(_WORD)),
            ),
            READ(WORD_START),
            comment="Drops the spaces at both ends, such as the one that a phone adds to a word.",
        ),
    ]
