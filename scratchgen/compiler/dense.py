"""The blocks of a dense layer: output = weights × input + bias, and its gradients.

    layer = Dense("dense", inputs=64, outputs=32, binding=Binding("1", input="pixels"))
    Sprite("Net", layer.scripts(), lists=layer.lists(weights, bias))

`NAME weights` holds a row of `inputs` numbers for each output, as PyTorch's `Linear.weight` does,
and `NAME bias` a number for each output. The other lists have the names of any list block. They may
hold several samples end to end. An input that is not a whole number of samples gives no output.

| Block                | Does                                                                     |
|----------------------|--------------------------------------------------------------------------|
| `NAME forward`       | Fills the output                                                         |
| `NAME backward`      | `pass back`, and adds to `NAME weights gradient` and `NAME bias gradient` |
| `NAME learn (rate)`  | Takes a step against those gradients, and clears them                    |
| `NAME pass back`     | Only fills the input gradient                                            |
| `NAME update (rate)` | Takes the step straight from the output gradient, at a third of the cost |

Each block costs about the same in the official VM, and an argument a little less than a variable.
So a helper block is handed a run of one factor's numbers as arguments, and loops over the other's.
An index that is a plain number costs nothing, so a small layer has blocks for each of its weights.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from scratchgen.compiler.loops import IS_COMPILED, MOST_BLOCKS_FOR_TURBOWARP, count_blocks, total
from scratchgen.compiler.names import UNBOUND, Binding, Names
from scratchgen.scratch.builder import argument, define, if_, if_else, mathop, repeat, signature
from scratchgen.scratch.tree import (
    Expression,
    List,
    Literal,
    Operand,
    Script,
    Signature,
    Statements,
    Variable,
    stack,
)
from scratchgen.support.errors import InputError

MOST_WEIGHTS = 200_000  # the items that a Scratch list holds
_WEIGHTS_A_TURN = 8
_RUN_IN_TURBOWARP = 12
_RUNS_WRITTEN_OUT = 2.5  # more would be faster still, but slow for the editor to draw
_FEWEST_ROWS, _MOST_ROWS = 4, 16  # that one call updates, if it updates several

_Amount = Callable[[Expression], Expression]  # what a row moves by, given its gradient's place


def after(first: Expression, distance: int) -> Expression:
    if isinstance(first, Literal) and not isinstance(first.value, str):
        return Literal(first.value + distance)
    return first + distance if distance else first


@dataclass(frozen=True)
class Dense:
    name: str
    inputs: int
    outputs: int
    binding: Binding = UNBOUND
    has_bias: bool = True
    counters: str = ""  # starts the names of its variables, for layers that share them
    run: int = 64  # the most numbers that a helper block takes: fewer is smaller, and slower
    # For layers with no bias that take turns at the blocks of a batch: how many have their weights
    # end to end, and whose turn it is, from 0. Their backward passes must come in that order.
    stack: tuple[int, Variable] | None = None
    helpers: str = ""  # a word in the names of its helper blocks

    def __post_init__(self) -> None:
        if min(self.inputs, self.outputs) < 1:
            raise InputError("A dense layer needs at least one input and one output.")
        if (count := self.inputs * self.outputs) > MOST_WEIGHTS:
            raise InputError(
                f"A dense layer with {self.inputs:,} inputs and {self.outputs:,} outputs has "
                f"{count:,} weights, and a Scratch list holds {MOST_WEIGHTS:,}."
            )
        names = self.names
        lists = [names.input, names.output, names.output_gradient, names.input_gradient]
        if names.input in lists[1:] or names.output_gradient == names.input_gradient:
            raise InputError("A dense layer cannot write into a list that it reads. Use two lists.")

    @property
    def names(self) -> Names:
        return Names(self.name, self.binding)

    @property
    def weights(self) -> List:
        return List(self._own("weights"))

    @property
    def bias(self) -> List:
        return List(self._own("bias"))

    @property
    def parameters(self) -> dict[List, int]:
        """The lists that are learnt, with their lengths."""
        sizes = {self.weights: self.inputs * self.outputs * (self.stack[0] if self.stack else 1)}
        return sizes | {self.bias: self.outputs} if self.has_bias else sizes

    @property
    def forward(self) -> Signature:
        return signature(self._own("forward"))

    @property
    def backward(self) -> Signature:
        return signature(self._own("backward"))

    @property
    def pass_back(self) -> Signature:
        return signature(self._own("pass back"))

    @property
    def learn(self) -> Signature:
        return signature(f"{self._own('learn')} %s", "rate")

    @property
    def update(self) -> Signature:
        return signature(f"{self._own('update')} %s", "rate")

    def random_weights(self, seed: int = 0) -> list[float]:
        """As PyTorch starts them: even between ±1 / sqrt(inputs)."""
        draw, most = random.Random(seed), 1 / math.sqrt(self.inputs)
        return [round(draw.uniform(-most, most), 6) for _ in range(self.inputs * self.outputs)]

    def lists(
        self, weights: Sequence[float], bias: Sequence[float] | None = None
    ) -> dict[str, Sequence[float]]:
        """What the layer's own lists hold at first, by name. The bias is 0 unless it is given."""
        given = {self.weights: weights, self.bias: [0] * self.outputs if bias is None else bias}
        for items, size in self.parameters.items():
            if len(given[items]) != size:
                raise InputError(
                    f"'{items.name}' needs {size:,} numbers, not {len(given[items]):,}."
                )
        return {items.name: given[items] for items in self.parameters} | {
            gradient_of(items).name: [0] * size for items, size in self.parameters.items()
        }

    def scripts(self, *, is_plain: bool = False) -> list[Script]:
        """The five blocks of the table above, in its order, and then their helpers.

        TurboWarp takes a second to speed up a long block, so it gets plain ones, with short runs.
        """
        groups = replace(self, run=min(self.run, _RUN_IN_TURBOWARP), helpers="short")._groups()
        if not is_plain:
            groups = [*map(_either, groups, self._groups())]
        return [group[0] for group in groups] + [each for group in groups for each in group[1:]]

    def _groups(self) -> list[list[Script]]:
        backward = self._outer_product(self.backward, gradient_of, self.pass_back())
        update = self._outer_product(self.update, lambda items: items, (), 0 - argument("rate"))
        return [self.forward_scripts(), backward, [self._learn()], self.pass_back_scripts(), update]

    def forward_scripts(self) -> list[Script]:
        names, bias = self.names, self.bias if self.has_bias else None
        return self._product(
            self.forward,
            names.input,
            (self.inputs, 1),
            names.output,
            (self.outputs, self.inputs),
            bias,
        )

    def pass_back_scripts(self) -> list[Script]:
        source, target = self.names.output_gradient, self.names.input_gradient
        return self._product(
            self.pass_back, source, (self.outputs, self.inputs), target, (self.inputs, 1), None
        )

    def batch_backward_scripts(
        self, batches: Sequence[int], most: int, *, is_first: bool = False
    ) -> list[Script]:
        """In place of `backward`, for a batch of samples: twice as fast, as it adds them up first.

        It replaces the gradients, and does not add to them. Each of `batches`, in rising order, is
        a number of samples that gets a loop of its own, and `most` is the most that there can be.
        A first layer needs no input gradient.
        """
        names, longest = self.names, batches[-1]
        done, blanks = self._variable("earlier samples"), self._variable("blank samples")
        left = names.input.length() / self.inputs - done
        sides = (names.input, self.inputs), (names.output_gradient, self.outputs)
        fill, helpers = signature(f"{self._own('fill up to')} %s samples", "count"), []

        def last_samples(count: int) -> Statements:
            calls, helper = self._batch_gradient(count, done, is_adding=False)
            helpers.append(helper)
            return [fill(count), calls]

        last = last_samples(longest)
        for count in reversed(batches[:-1]):
            last = if_else(left > count, last, last_samples(count))
        zeros = (repeat(size, items.add(0)) for items, size in sides)
        why = "Reading past a list's end would give 0 too, but slowly in a fast player."
        helpers.append(
            define(fill, blanks.set(argument("count") - left), repeat(blanks, zeros), comment=why)
        )
        trim = repeat(blanks, (repeat(size, each.delete(each.length())) for each, size in sides))
        body: Statements = [done.set(0), last, trim]
        if most > longest:
            calls, helper = self._batch_gradient(longest, done, is_adding=True)
            helpers.append(helper)
            whole = mathop("floor", (names.input.length() / self.inputs - 1) / longest)
            earlier = repeat(self._turns, done.change(-longest), calls)
            body = [self._turns.set(whole), done.set(self._turns * longest), last, trim, earlier]
        clear: Statements = [gradient_of(items).clear() for items in self.parameters]
        if self.stack:
            clear = if_(self.stack[1].equals(0), clear)
        if is_first:
            return [define(self.backward, clear, body), *helpers]
        main = define(self.backward, self.pass_back(), clear, body)
        return [main, *helpers, *self.pass_back_scripts()]

    def _batch_gradient(
        self, count: int, done: Variable, *, is_adding: bool
    ) -> tuple[Statements, Script]:
        """For `count` samples after the first `done`: the calls, and the helper that they call."""
        names, unit, place = self.names, self._variable("unit"), self._variable("place")
        weights, bias = gradient_of(self.weights), gradient_of(self.bias)
        helper, held = self._helper(f"backward for {count}{' more' * is_adding}", count, "start")
        sums = total(x * names.input.item(after(self._at, n * self.inputs)) for n, x in held)
        summed = total(x for _, x in held)
        store: Statements = weights.add(sums)
        store_bias: Statements = bias.add(summed)
        if is_adding:
            store = [place.change(1), _increase(weights, place, sums)]
            store_bias = _increase(bias, unit, summed)
        script = define(
            helper,
            self._at.set(argument("start")),
            repeat(self.inputs, store, self._at.change(1)),
            [store_bias] * self.has_bias,
        )
        given = (names.output_gradient.item(after(self._from, n * self.outputs)) for n, _ in held)
        call = [self._from.set(done * self.outputs + unit), helper(done * self.inputs + 1, *given)]
        first: Statements = [unit.set(0), [place.set(self._weight(0))] * is_adding]
        return [first, repeat(self.outputs, unit.change(1), call)], script

    def _product(
        self,
        block: Signature,
        source: List,
        across: tuple[int, int],
        target: List,
        down: tuple[int, int],
        bias: List | None,
    ) -> list[Script]:
        """`across` and `down` are a sample's length in each list, and its stride in the weights."""
        (length, stride), (results, step) = across, down
        size = self._run_size(length)
        unit, at = self._variable("unit"), self._at
        words = block.proccode.removeprefix(self.name).removesuffix(self.binding.label).strip()
        helper, held = self._helper(f"{words} with", size, *["start"] * (size < length))

        def sums(first: Expression, row: int = 0) -> Expression:
            return total(
                x * self.weights.item(after(first, row * step + n * stride)) for n, x in held
            )

        def results_from(first: Expression, count: int) -> Iterator[Statements]:
            for row in range(count):
                # `item` drops the fraction
                number = after(first, row) if step == 1 or first != at else at / step + (row + 1)
                yield target.add(sums(first, row) + bias.item(number) if bias else sums(first, row))

        each_sample = self._each_run(source, length, helper, stride if size < length else None)
        body: Statements
        if size < length:
            store = unit.change(1), _increase(target, unit, sums(at)), at.change(step)
            first = at.set(argument("start")), unit.set(target.length() - results)
            body = [first, repeat(results, store)]
            start = target.add(bias.item(target.length() % results + 1) if bias else 0)
            each_sample = [repeat(results, start), each_sample]
        elif self._is_small:
            body = results_from(Literal(1), results)
        else:
            rows = max(1, min(self.run * 3 // 8 // length, _MOST_ROWS // 2))
            turns = repeat(results // rows, results_from(at, rows), at.change(rows * step))
            body = [at.set(self._weight(1)), turns, results_from(at, results % rows)]
        return [
            define(block, target.clear(), self._each_sample(source, length, each_sample)),
            define(helper, body),
        ]

    def _outer_product(
        self,
        block: Signature,
        target_of: Callable[[List], List],
        first: Statements,
        factor: Expression | None = None,
    ) -> list[Script]:
        """Adds each output's gradient times each input, to the gradients or to the weights.

        Here each index is read twice, so it is the index that the helper takes as an argument.
        """
        names, place = self.names, self._variable("place")

        def amount(unit: Expression) -> Expression:
            gradient = names.output_gradient.item(unit)
            return gradient if factor is None else gradient * factor

        is_narrow = self.inputs * _FEWEST_ROWS <= self.run
        kernel = self._several_rows if is_narrow or self._is_small else self._runs_of_a_row
        sample, helper = kernel("backward" if factor is None else "update", target_of, amount)
        given = names.output_gradient.length() * self.inputs
        fits = (names.input.length() * self.outputs).equals(given)
        samples = self._each_sample(names.input, self.inputs, [sample, place.change(self.outputs)])
        return [define(block, first, place.set(0), if_(fits, samples)), helper]

    def _several_rows(
        self, word: str, target_of: Callable[[List], List], amount_of: _Amount
    ) -> tuple[Statements, Script]:
        """For one sample. The last call may go past the lists' ends, which changes nothing."""
        inputs, (unit, place) = self.inputs, map(self._variable, ("unit", "place"))
        most = self.outputs if self._is_small else min(self.run // inputs, _MOST_ROWS)
        calls = math.ceil(self.outputs / most)
        rows, leading = math.ceil(self.outputs / calls), ["item", "row"] * (calls > 1)
        helper, held = self._helper(f"{word} rows", inputs + rows, *leading)
        item, row = map(argument, leading) if leading else (Literal(1), Literal(1))

        def one_row(number: int, amount: Expression) -> Statements:
            weights = (
                _increase(target_of(self.weights), after(item, number * inputs + n), amount * x)
                for n, x in held[:inputs]
            )
            bias = [_increase(target_of(self.bias), after(row, number), amount)] * self.has_bias
            return if_(~amount.equals(0), weights, bias)

        numbers = [self.names.input.item(after(self._from, n)) for n in range(inputs)]
        amounts = (amount_of((unit if leading else place) + n) for n in range(1, rows + 1))
        body: Statements
        if leading:
            call = helper((unit - place) * inputs + 1, unit - place + 1, *numbers, *amounts)
            body = [unit.set(place), repeat(calls, call, unit.change(rows))]
        else:
            body = helper(*numbers, *amounts)
        script = define(helper, (one_row(n - inputs, amount) for n, amount in held[inputs:]))
        return [body, self._from.change(inputs)], script

    def _runs_of_a_row(
        self, word: str, target_of: Callable[[List], List], amount_of: _Amount
    ) -> tuple[Statements, Script]:
        """For one sample. A run of its inputs waits in a list, to be read by plain numbers."""
        names, size = self.names, self._run_size(self.inputs)
        unit, place, start = map(self._variable, ("unit", "place", "start"))
        run = List(self._variable("run of inputs").name)
        helper = signature(f"{self._helper_name(f'{word} row')} %s by %s", "item", "amount")
        gradient, amount = names.output_gradient.item(unit), amount_of(unit)
        bias = [_increase(target_of(self.bias), unit - place, amount)] * self.has_bias

        def each_output(*body: Statements) -> Statements:
            return [unit.set(place), repeat(self.outputs, unit.change(1), body)]

        def one_run(count: int, *more: Statements) -> Statements:
            numbers = (names.input.item(after(self._from, n)) for n in range(count))
            is_felt = ~gradient.equals(0)  # half are not, behind a ReLU
            row = if_(is_felt, helper(self._at, amount), more)
            return [
                run.clear(),
                map(run.add, numbers),
                [run.add(0)] * (size - count),
                self._from.change(count),
                self._at.set(start),
                each_output(row, self._at.change(self.inputs)),
            ]

        full, left = divmod(self.inputs, size)
        runs = one_run(size, bias)
        if size < self.inputs:
            whole = repeat(full, one_run(size), start.change(size))
            runs = [whole, one_run(left) if left else (), each_output(bias) if bias else ()]
        weights, at, times = target_of(self.weights), argument("item"), argument("amount")
        steps = (_increase(weights, after(at, n), times * run.item(n + 1)) for n in range(size))
        return [start.set(1), runs], define(helper, steps)

    def _learn(self) -> Script:
        def step(items: List) -> Statements:
            gradient, at = gradient_of(items), self._at
            moved = items.item(at) - argument("rate") * gradient.item(at)
            return [at.change(1), items.replace(at, moved), gradient.replace(at, 0)]

        def steps(items: List, size: int) -> Statements:
            turns, left = divmod(size, _WEIGHTS_A_TURN) if size > 100 else (0, size)
            unrolled = [repeat(turns, [step(items)] * _WEIGHTS_A_TURN)] if turns else []
            return [self._at.set(0), unrolled, [repeat(left, step(items))] if left else []]

        return define(self.learn, (steps(*each) for each in self.parameters.items()))

    def _each_sample(self, source: List, length: int, body: Statements) -> Statements:
        """`_from` is the place of the next number of `source`."""
        is_whole = (source.length() % length).equals(0)
        return [
            self._from.set(1),
            self._turns.set(source.length() / length * is_whole),
            repeat(self._turns, body),
        ]

    def _each_run(
        self, source: List, length: int, helper: Signature, stride: int | None = None
    ) -> Statements:
        """Hands one sample to a helper, a run at a time, each with its start in the weights."""
        size, start = self._run_size(length), self._variable("start")
        full, left = divmod(length, size)

        def call(count: int) -> Statements:
            numbers: list[Operand] = [source.item(after(self._from, n)) for n in range(count)]
            leading = [] if stride is None else [start]
            return [helper(*leading, *numbers, *[0] * (size - count)), self._from.change(count)]

        if stride is None:
            return call(size)
        runs = repeat(full, call(size), start.change(size * stride))
        return [start.set(self._weight(1)), runs, call(left) if left else ()]

    def _run_size(self, length: int) -> int:
        """One that divides the length if that is nearly as long: else the last run is padded."""
        runs = math.ceil(length / self.run)
        even = (count for count in range(runs, runs * 3 // 2 + 1) if length % count == 0)
        return math.ceil(length / next(even, runs))

    def _helper(
        self, words: str, size: int, *leading: str
    ) -> tuple[Signature, list[tuple[int, Expression]]]:
        held = [str(n + 1) for n in range(size)]  # the VM finds these names fastest
        helper = signature(
            self._helper_name(words) + " %s" * (len(leading) + size), *leading, *held
        )
        return helper, list(enumerate(map(argument, held)))

    def _helper_name(self, words: str) -> str:
        return self._own(f"{self.helpers} {words}".lstrip())

    @property
    def _is_small(self) -> bool:
        """Whether each weight can have blocks of its own."""
        is_one_run = max(self.inputs, self.outputs) <= self.run and not self.stack
        return is_one_run and self.inputs * self.outputs <= self.run * _RUNS_WRITTEN_OUT

    def _weight(self, number: int) -> Operand:
        """Where one of this layer's weights is."""
        return after(self.stack[1] * (self.inputs * self.outputs), number) if self.stack else number

    def _own(self, words: str) -> str:
        return f"{self.name} {words} {self.binding.label}".rstrip()

    def _variable(self, word: str) -> Variable:
        return Variable(f"{self.counters or self.name} {word}")

    @property
    def _at(self) -> Variable:
        return self._variable("item")

    @property
    def _from(self) -> Variable:
        return self._variable("source item")

    @property
    def _turns(self) -> Variable:
        return self._variable("turn count")


def _either(plain: list[Script], fast: list[Script]) -> list[Script]:
    """One block with both bodies, and the helpers of each, unless the fast one is short too."""
    if count_blocks(stack(each.body for each in fast)) <= MOST_BLOCKS_FOR_TURBOWARP or not fast[1:]:
        return fast
    body = stack(if_else(IS_COMPILED, plain[0].body, fast[0].body))
    return [replace(fast[0], body=body), *fast[1:], *plain[1:]]


def gradient_of(items: List) -> List:
    return List(f"{items.name} gradient")


def _increase(items: List, index: Expression, amount: Expression) -> Statements:
    return items.replace(index, amount + items.item(index))
