"""Seeded random loops over lists that hold ordinary numbers, with an awkward value here and there.

So quick code runs most of the time, and has to give up in the middle of a turn.
"""

import random

from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable, block
from tests.projects.random_programs import ARITHMETIC, EXACT_FUNCTIONS, INDEXES, LISTS, VARIABLES

ODD = ["", "2", "-1.5", "1e1", "last", "yes", "YES", "true", "Infinity", "-0", 0.5, 2**31, 2**53]
LOG, FUEL = List("log"), Variable("fuel")


class Kernels:
    """With `chance`, they also draw random numbers, so only our own back ends can be compared."""

    def __init__(self, seed, chance=False):
        self.draw, self.chance = random.Random(seed), chance
        self.pick = self.draw.choice

    def project(self):
        main = b.signature("main %s", "x", warp=self.draw.random() < 0.8)
        self.arguments = [b.argument("x")]
        scripts = [
            b.define(main, [self.loop() for _ in range(4)]),
            b.when_flag_clicked(main(3), main(self.stored(0.5))),
        ]
        variables = {each.name: self.stored(0.1) for each in [*VARIABLES, *INDEXES, FUEL]}
        lists = {each.name: [self.stored(0.04) for _ in range(30)] for each in LISTS}
        return new_project(Sprite("Cat", scripts, variables, {"log": [], **lists}))

    def stored(self, oddness):
        return self.pick(ODD) if self.draw.random() < oddness else self.draw.randint(-2, 12)

    def loop(self):
        counter = self.pick(INDEXES)
        body = [*self.statements(2), counter.change(self.pick([1, 1, "1", 2, -1]))]
        self.draw.shuffle(body)
        loop = self.pick(
            [
                b.repeat(self.pick([2, 9]), body),
                b.repeat(LISTS[0].length() % 12, body),
                b.repeat(3, self.statements(1), b.repeat(3, body), self.statements(0)),
                (FUEL.set(0), b.repeat_until((FUEL > 9) | self.test(), FUEL.change(1), body)),
            ]
        )
        starts = [each.set(self.pick([1, "1", 5, 12])) for each in self.draw.sample(INDEXES, 2)]
        return starts, loop, [LOG.add(each) for each in [*VARIABLES, *INDEXES]]

    def statements(self, depth):
        return [self.statement(depth) for _ in range(self.draw.randint(1, 3))]

    def statement(self, depth):
        if depth and self.draw.random() < 0.3:
            return b.if_else(self.test(), self.statements(depth - 1), self.statements(depth - 1))
        items, variable, index = self.pick(LISTS), self.pick(VARIABLES), self.pick(INDEXES)
        usual = [
            lambda: variable.change(self.value(1)),
            lambda: variable.set(self.value(self.pick([0, 2]))),
            lambda: index.set(self.index()),
            lambda: items.add(self.value(1)),
            lambda: items.replace(self.index(), self.value(1)),
            lambda: LOG.add(self.value(2)),
        ]
        rare = [
            lambda: index.set(self.value(1)),
            lambda: variable.set(b.join(index, "")),
            lambda: LOG.add(b.join(variable, index)),
            lambda: items.delete(self.index()),
            lambda: block("data_insertatlist", self.value(0), self.index(), items),
            lambda: b.if_(self.test(), items.clear(), b.repeat(20, items.add(items.length()))),
            lambda: b.if_(self.test() & self.test(), block("control_stop", "this script")),
        ]
        return self.pick(usual * 5 + rare)()

    def index(self):
        one, other, items = self.pick(INDEXES), self.pick(INDEXES), self.pick(LISTS)
        near = [one, one + self.pick([1, 2, 7]), one - 1]
        drawn = ["random", block("operator_random", 1, 9.5)]
        far = [one + other, one - other, 9 - one, one * 2, one / 2, items.item(one), items.length()]
        return self.pick(near * 5 + far + [3, 0, "last", *self.arguments] + drawn * self.chance)

    def value(self, depth):
        if not depth:
            read = [self.pick(LISTS).item(self.index())] * 9
            return self.pick([*read, *VARIABLES, *INDEXES, *self.arguments, 0.5, 0, "3"])
        one, other = self.value(depth - 1), self.value(self.draw.randrange(depth))
        opcode = self.pick([*ARITHMETIC * 3, "operator_divide", "operator_mod", "operator_gt"])
        function = b.mathop(self.pick(EXACT_FUNCTIONS), one)
        return self.pick([block(opcode, one, other)] * 8 + [function, one])

    def test(self):
        opcodes = ["operator_lt", "operator_gt", "operator_equals"]
        one, other = (block(self.pick(opcodes), self.value(1), self.value(0)) for _ in range(2))
        word = block("operator_equals", self.value(0), "yes")
        return self.pick([one, ~one, one & other, one | other, word | one])
