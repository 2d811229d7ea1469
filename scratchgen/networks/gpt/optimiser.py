"""The first weights, the seeded random numbers behind them, and Adam."""

import math

from scratchgen.networks.gpt.model import Model
from scratchgen.networks.gpt.table import ROW, WEIGHT_ROWS, Table
from scratchgen.networks.progress import LEARNING_RATE, SEED, STEP, STEPS
from scratchgen.scratch.builder import argument, define, mathop, repeat, signature
from scratchgen.scratch.tree import Expression, Script, Variable

MOMENTUM_DECAY, SQUARES_DECAY, ADAM_EPSILON = 0.85, 0.99, 1e-8

RANDOM = Variable("seeded random")

NEXT_RANDOM = signature("next seeded random")
FIRST_WEIGHTS, ADAM = signature("choose the first weights"), signature("update the weights (Adam)")

# Park and Miller's generator. Its products stay below 2^53, so every player computes the same.
_MODULUS, _MULTIPLIER = 2**31 - 1, 48271
_STATE = Variable("random state")
_RATE, _CORRECTION = Variable("step size"), Variable("squares correction")
_ADAM_ARGUMENTS = ("row", "gradient", "momentum", "squares", "step size", "tiny")
_ADAM_ROW = signature("update row %s from rows %s %s %s by %s with %s", *_ADAM_ARGUMENTS)


def scripts(model: Model) -> list[Script]:
    return [
        *_adam(model.table),
        _first_weights(model),
        define(
            NEXT_RANDOM,
            _STATE.set(_STATE * _MULTIPLIER % _MODULUS),
            RANDOM.set(_STATE / _MODULUS),
            comment="A number between 0 and 1. Unlike 'pick random', the same seed gives the same "
            "numbers, so two activations can get the same first weights and the same lines.",
        ),
    ]


def _first_weights(model: Model) -> Script:
    table = model.table
    spread = round(1.1 / math.sqrt(table.width), 3)
    drawn = table.weight_rows - model.tokens
    return define(
        FIRST_WEIGHTS,
        # Squared, or the numbers of seed 2 would be those of seed 1, doubled.
        _STATE.set(SEED + 1_000_003),
        _STATE.set(_STATE * _STATE % (_MODULUS - 1) + 1),
        (column.clear() for column in table.columns),
        repeat(
            drawn,
            ((NEXT_RANDOM(), column.add((RANDOM - 0.5) * spread)) for column in table.columns),
        ),
        repeat(table.rows - drawn, (column.add(0) for column in table.columns)),
        comment="Small random weights. Those of the letter scores start at 0, so at first every "
        "letter has the same chance.",
    )


def _adam(table: Table) -> list[Script]:
    def settled(decay: float) -> Expression:
        """What turns a decaying sum into a mean, after this many steps."""
        return round(1 - decay, 9) / (1 - mathop("e ^", STEP * mathop("ln", decay)))

    row, gradient, momentum, squares, rate, tiny = map(argument, _ADAM_ARGUMENTS)
    copies = (ROW + WEIGHT_ROWS, ROW + WEIGHT_ROWS * 2, ROW + WEIGHT_ROWS * 3)
    scheduled = LEARNING_RATE * (1 - (STEP - 1) / STEPS)
    return [
        define(
            ADAM,
            _CORRECTION.set(mathop("sqrt", settled(SQUARES_DECAY))),
            _RATE.set(scheduled * settled(MOMENTUM_DECAY) / _CORRECTION),
            ROW.set(0),
            repeat(
                WEIGHT_ROWS,
                ROW.change(1),
                _ADAM_ROW(ROW, *copies, _RATE, ADAM_EPSILON / _CORRECTION),
            ),
            comment="Moves each weight against its recent gradients (its momentum), divided by "
            "their usual size. The steps get smaller as training goes on.",
        ),
        define(
            _ADAM_ROW,
            (
                [
                    column.replace(momentum, column.item(momentum) * MOMENTUM_DECAY + slope),
                    column.replace(squares, column.item(squares) * SQUARES_DECAY + slope * slope),
                    column.replace(row, column.item(row) - rate * column.item(momentum) / size),
                ]
                for column in table.columns
                for slope in [column.item(gradient)]
                for size in [mathop("sqrt", column.item(squares)) + tiny]
            ),
        ),
    ]
