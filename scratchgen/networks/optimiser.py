"""The first weights, the seeded random numbers behind them, and the steps that improve them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scratchgen.networks.progress import LEARNING_RATE, SEED, STEP, STEPS
from scratchgen.scratch.builder import argument, define, mathop, repeat, signature
from scratchgen.scratch.tree import (
    Block,
    Expression,
    List,
    Operand,
    Script,
    Statements,
    Variable,
    stack,
)

MOMENTUM_DECAY, SQUARES_DECAY, ADAM_EPSILON = 0.85, 0.99, 1e-8
COPIES = 4  # of each weight: itself, its gradient, and Adam's two averages

RANDOM = Variable("seeded random")
NEXT_RANDOM = signature("next seeded random")
FIRST_WEIGHTS = signature("choose the first weights")
ADAM, DESCENT = signature("update the weights (Adam)"), signature("update the weights (descent)")

# Park and Miller's generator. Its products stay below 2^53, so every player computes the same.
_MODULUS, _MULTIPLIER = 2**31 - 1, 48271
_STATE, _AT = Variable("random state"), Variable("weight number")
_RATE, _CORRECTION = Variable("step size"), Variable("squares correction")
_ADAM_STEP = signature("move each weight by %s with %s", "step size", "tiny")
_SCHEDULED = LEARNING_RATE * (1 - (STEP - 1) / STEPS)
_LONG_LIST, _WEIGHTS_A_TURN = 200, 4


@dataclass(frozen=True)
class Weights:
    """A list or a variable that is learnt."""

    values: List | Variable
    gradient: List | Variable
    count: int = 1
    start: float = 0
    spread: float = 0  # they start at random, up to this far from 0
    adds_up: bool = False  # the backward pass adds to the gradient, so each step must clear it

    def twin(self, word: str) -> List | Variable:
        return type(self.values)(f"{self.values.name} {word}")

    def filled(self, place: List | Variable, value: Operand, *first: Statements) -> Statements:
        if isinstance(place, Variable):
            return [first, place.set(value)]
        return [place.clear(), repeat(self.count, first, place.add(value))]


def first_weights(learnt: Sequence[Weights], scale: Expression | None = None) -> list[Script]:
    def start(each: Weights) -> Statements:
        zeros = [each.twin("momentum"), each.twin("squares"), *[each.gradient] * each.adds_up]
        drawn = (RANDOM - 0.5) * round(2 * each.spread, 4)
        return [
            each.filled(each.values, drawn * scale if scale else drawn, NEXT_RANDOM())
            if each.spread
            else each.filled(each.values, each.start),
            (each.filled(place, 0) for place in zeros),
        ]

    return [
        define(
            FIRST_WEIGHTS,
            # Squared, or the numbers of seed 2 would be those of seed 1, doubled.
            _STATE.set(SEED + 1_000_003),
            _STATE.set(_STATE * _STATE % (_MODULUS - 1) + 1),
            map(start, learnt),
            comment="Small random weights. 'momentum' and 'squares' are what Adam remembers.",
        ),
        define(
            NEXT_RANDOM,
            _STATE.set(_STATE * _MULTIPLIER % _MODULUS),
            RANDOM.set(_STATE / _MODULUS),
            comment="A number between 0 and 1. Unlike 'pick random', the same seed gives the same "
            "numbers, so two activations can get the same first weights and the same examples.",
        ),
    ]


def adam(learnt: Sequence[Weights]) -> list[Script]:
    def settled(decay: float) -> Expression:
        """What turns a decaying sum into a mean, after this many steps."""
        return round(1 - decay, 9) / (1 - mathop("e ^", STEP * mathop("ln", decay)))

    def step(each: Weights) -> Statements:
        slope, momentum, squares = _read(each.gradient), each.twin("momentum"), each.twin("squares")
        size = mathop("sqrt", _read(squares)) + argument("tiny")
        return [
            _write(momentum, _read(momentum) * MOMENTUM_DECAY + slope),
            _write(squares, _read(squares) * SQUARES_DECAY + slope * slope),
            _lower(each.values, argument("step size") * _read(momentum) / size),
        ]

    return [
        define(
            ADAM,
            _CORRECTION.set(mathop("sqrt", settled(SQUARES_DECAY))),
            _ADAM_STEP(
                _SCHEDULED * settled(MOMENTUM_DECAY) / _CORRECTION, ADAM_EPSILON / _CORRECTION
            ),
            comment="Moves each weight against its recent gradients (its momentum), divided by "
            "their usual size. The steps shrink as training goes on.",
        ),
        define(_ADAM_STEP, (_each_weight(each, step) for each in learnt)),
    ]


def descent(learnt: Sequence[Weights]) -> Script:
    def step(each: Weights) -> Statements:
        return _lower(each.values, _RATE * _read(each.gradient))

    return define(
        DESCENT,
        _RATE.set(_SCHEDULED),
        (_each_weight(each, step) for each in learnt),
        comment="Moves each weight against its gradient. The steps shrink as training goes on.",
    )


def _each_weight(each: Weights, step: Callable[[Weights], Statements]) -> Statements:
    body = stack(step(each), [_write(each.gradient, 0)] * each.adds_up)
    if isinstance(each.values, Variable):
        return body
    is_unrolled = each.count >= _LONG_LIST and each.count % _WEIGHTS_A_TURN == 0
    count = _WEIGHTS_A_TURN if is_unrolled else 1
    return [_AT.set(0), repeat(each.count // count, [[_AT.change(1), body]] * count)]


def _read(place: List | Variable) -> Expression:
    return place.item(_AT) if isinstance(place, List) else place


def _write(place: List | Variable, value: Operand) -> Block:
    return place.replace(_AT, value) if isinstance(place, List) else place.set(value)


def _lower(place: List | Variable, amount: Expression) -> Block:
    return _write(place, _read(place) - amount)
