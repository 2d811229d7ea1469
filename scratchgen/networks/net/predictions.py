"""From scores to answers: for held-out rows, and for values that someone brings."""

from scratchgen.networks.layers import MEAN_LOSS
from scratchgen.networks.net.examples import Examples
from scratchgen.networks.net.model import CHANCES, FORWARD, INPUTS, TARGETS, Model
from scratchgen.networks.progress import VALIDATION_LOSS
from scratchgen.scratch.builder import (
    argument,
    define,
    if_,
    if_else,
    repeat,
    repeat_until,
    signature,
)
from scratchgen.scratch.tree import List, Script, Signature, Statements, Value, Variable, block

VALIDATION_ACCURACY = Variable("validation accuracy")
CLASS, CONFIDENCE = Variable("class"), Variable("confidence")
CLASS_NAMES, NEW_VALUES = List("class names"), List("new values")
ANSWERS, CONFIDENCES = List("answers"), List("confidences")
TRIED, RIGHT = List("tried in each class"), List("right in each class")

ANSWER = signature("answer for each example")
CLASSIFY_LIST = signature("classify the new values")
ASK = signature("ask for new values", warp=False)
LOAD = signature("load example %s", "number")
SCORE = signature("score %s held-out examples", "count")
# It refreshes the screen between examples, which keeps the editor responsive.
VALIDATE = signature("score all the held-out examples", warp=False)

MOST_ARGUMENTS = 16

_VALUES, _CLASSES = List("example inputs"), List("example classes")
_COLUMNS, _CENTRES, _SPREADS = (List(f"input {word}") for word in ("columns", "centres", "spreads"))
_AT, _BEST, _ROW = Variable("item"), Variable("best item"), Variable("example number")
_HELD_LOSS, _HELD_RIGHT = Variable("held-out loss"), Variable("held-out right")
_SCORE_NEXT = signature("score the next held-out example")
_LOADS_A_TURN = 16


def lists(examples: Examples) -> dict[str, list[Value]]:
    """The held-out examples come first."""
    rows = examples.held_out + examples.training
    return {
        _VALUES.name: [*examples.inputs(rows)],
        _CLASSES.name: [row.label for row in rows],
        _COLUMNS.name: [scale.column + 1 for scale in examples.scales],
        _CENTRES.name: [scale.centre for scale in examples.scales],
        _SPREADS.name: [scale.spread for scale in examples.scales],
    }


def classifying_scripts(examples: Examples) -> list[Script]:
    count, at = len(examples.columns), INPUTS.length() + 1
    scaled = (NEW_VALUES.item(_COLUMNS.item(at)) - _CENTRES.item(at)) / _SPREADS.item(at)
    classify = [
        INPUTS.clear(),
        repeat(_COLUMNS.length(), INPUTS.add(scaled)),
        ANSWER(),
        CLASS.set(CLASS_NAMES.item(ANSWERS.item(1))),
        CONFIDENCE.set(CONFIDENCES.item(1)),
    ]
    refuse = [CLASS.set(f"'{NEW_VALUES.name}' must hold {count} numbers"), CONFIDENCE.set(0)]
    from_list = define(
        CLASSIFY_LIST,
        if_else(NEW_VALUES.length().equals(count), classify, refuse),
        comment=f"Fill '{NEW_VALUES.name}' with {count} numbers, as they would stand in a row of "
        "the data. This sets 'class', and 'confidence' from 0 to 1.",
    )
    if count > MOST_ARGUMENTS:
        return [from_list]
    from_arguments = define(
        _classify(examples),
        NEW_VALUES.clear(),
        (NEW_VALUES.add(argument(name)) for name in examples.columns),
        CLASSIFY_LIST(),
        comment="Use this in your own scripts. It sets 'class', and 'confidence' from 0 to 1.",
    )
    return [from_arguments, from_list]


def asking_script(examples: Examples) -> Script:
    answer = block("sensing_answer")

    def ask(name: str) -> Statements:
        again = block("sensing_askandwait", f"{name}? Type a number, such as 2.5")
        return [
            block("sensing_askandwait", f"{name}?"),
            repeat_until((answer * 1).equals(answer), again),
            NEW_VALUES.add(answer),
        ]

    return define(ASK, NEW_VALUES.clear(), map(ask, examples.columns))


def scripts(model: Model, held_out: int) -> list[Script]:
    return [*_scoring(model, held_out), _answer(model), _load(model.inputs)]


def _classify(examples: Examples) -> Signature:
    return signature("classify" + " %s" * len(examples.columns), *examples.columns)


def _scoring(model: Model, held_out: int) -> list[Script]:
    target = TARGETS.item(1)
    is_right = ANSWERS.item(1).equals(target)
    start: Statements = [
        (each.set(0) for each in (_ROW, _HELD_LOSS, _HELD_RIGHT)),
        ([each.clear(), repeat(model.classes, each.add(0))] for each in (TRIED, RIGHT)),
    ]
    begin = signature("start scoring")
    return [
        define(
            VALIDATE,
            begin(),
            repeat(held_out, _SCORE_NEXT()),
            VALIDATION_ACCURACY.set(_HELD_RIGHT / held_out),
            VALIDATION_LOSS.set(_HELD_LOSS / held_out),
            comment="The network never trains on these, so it cannot pass by remembering them.",
        ),
        define(SCORE, begin(), repeat(argument("count"), _SCORE_NEXT())),
        define(begin, start),
        define(
            _SCORE_NEXT,
            _ROW.change(1),
            INPUTS.clear(),
            TARGETS.clear(),
            LOAD(_ROW),
            ANSWER(),
            model.loss.forward(),
            _HELD_LOSS.change(MEAN_LOSS),
            _HELD_RIGHT.change(is_right),
            TRIED.replace(target, TRIED.item(target) + 1),
            RIGHT.replace(target, RIGHT.item(target) + is_right),
        ),
    ]


def _answer(model: Model) -> Script:
    return define(
        ANSWER,
        FORWARD(),
        model.softmax.forward(),
        ANSWERS.clear(),
        CONFIDENCES.clear(),
        _AT.set(0),
        repeat(
            INPUTS.length() / model.inputs,
            _BEST.set(_AT + 1),
            repeat(
                model.classes,
                _AT.change(1),
                if_(CHANCES.item(_AT) > CHANCES.item(_BEST), _BEST.set(_AT)),
            ),
            ANSWERS.add(_BEST - _AT + model.classes),
            CONFIDENCES.add(CHANCES.item(_BEST) + 0),
        ),
        comment="Softmax turns scores into chances. The answer is the class with the best chance.",
    )


def _load(inputs: int) -> Script:
    number = argument("number")

    def copy(count: int) -> Statements:
        return [INPUTS.add(_VALUES.item(_AT + n)) for n in range(1, count + 1)]

    turns, left = divmod(inputs, _LOADS_A_TURN)
    return define(
        LOAD,
        _AT.set((number - 1) * inputs),
        [repeat(turns, copy(_LOADS_A_TURN), _AT.change(_LOADS_A_TURN))] if turns else [],
        copy(left),
        TARGETS.add(_CLASSES.item(number)),
        comment="Adds one example to 'inputs'. Its columns have been scaled to a like size.",
    )
