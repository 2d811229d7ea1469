"""For each entry: which step's weights it depends on, and whether an update depends on it."""

from collections import defaultdict

from scratchgen.diagnosis.gradients import ADD, DIVIDE, MULTIPLY, SET, SUBTRACT, function_of
from scratchgen.diagnosis.steps import Step
from scratchgen.diagnosis.weights import Learners
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.tape import Entry, Store, origin

_TRAINED, _MEASURES = 1, 2
_MEASURING = ("ln", "log", "abs")


class Dependencies:
    """Lists are by time, with a last item for constants."""

    def __init__(self, entries: list[Entry], learners: Learners, steps: list[Step]) -> None:
        self.entries, self.learners, self.steps = entries, learners, steps
        self.versions = learners.versions
        self.feeds = self._feeding()
        self.step_of = [-1] * (len(entries) + 1)  # -1 where it depends on no weight
        # What training computed and no update used: by place, then by step. The loss is one.
        self.results: dict[Place, dict[int, list[Store]]] = defaultdict(lambda: defaultdict(list))
        self.measures: set[Place] = set()  # those that add up squares, logarithms or sizes
        # Before training, a project may spend long on drawing or scoring the network.
        steps[0].start = next(
            entry.time
            for entry in entries[steps[0].start :]
            if self.feeds[entry.time] and (entry.a in self.versions or entry.b in self.versions)
        )
        self._follow()

    def is_active(self, entry: Entry) -> bool:
        """Whether it depends on a weight, or is one."""
        return self.step_of[entry.time] >= 0 or entry in self.versions

    def _feeding(self) -> bytearray:
        feeds = bytearray(len(self.entries) + 1)
        for chain in self.learners.weights.values():
            for revision in chain:
                feeds[revision.new.time] = True
        for entry in reversed(self.entries):
            if feeds[entry.time] and entry.a is not None:
                feeds[entry.a.time] = True
                if entry.b is not None:
                    feeds[entry.b.time] = True
        return feeds

    def _follow(self) -> None:
        step_of, feeds, versions = self.step_of, self.feeds, self.versions
        marks = bytearray(len(step_of))
        ends = [step.end for step in self.steps] + [len(self.entries)]
        for number, (start, end) in enumerate(
            zip([self.steps[0].start, *ends], ends, strict=False)
        ):
            for entry in self.entries[start:end]:
                a = entry.a
                if a is None or entry in versions:
                    continue
                b = entry.b or a
                by_a = number if a in versions else step_of[a.time]
                by_b = number if b in versions else step_of[b.time]
                if by_a < 0 and by_b < 0:
                    continue
                time, op = entry.time, entry.op
                step_of[time] = latest = by_a if by_a > by_b else by_b
                mark = (by_a == latest and marks[a.time]) | (by_b == latest and marks[b.time])
                if op is not SET and op is not ADD and op is not SUBTRACT:
                    if op is MULTIPLY and by_a >= 0 and by_b >= 0:
                        is_square = abs(a.number) == abs(b.number) and _same(a, b)
                        mark = mark & _TRAINED | _MEASURES * is_square
                    elif op is not MULTIPLY and op is not DIVIDE and function_of(entry) != "sqrt":
                        mark = mark & _TRAINED | _MEASURES * (function_of(entry) in _MEASURING)
                marks[time] = mark | feeds[time]
                # A pass that only scores the network has no ancestor that an update used.
                if type(entry) is Store and mark & _TRAINED and not feeds[time]:
                    self.results[entry.cell.place][latest].append(entry)
                    if mark & _MEASURES:
                        self.measures.add(entry.cell.place)


def _same(one: Entry, other: Entry) -> bool:
    one, other = origin(one), origin(other)
    return one is other or (one.op is other.op and one.op in (ADD, SUBTRACT))
