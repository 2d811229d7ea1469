"""Which regions WebAssembly can run, and could gain by running."""

from collections.abc import Callable, Iterable, Iterator

from scratchgen.program.calls import Calls, reachable
from scratchgen.program.ir import Node, Op, nodes
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.wasm.call_linking import needs_python
from scratchgen.runtime.passes.plan import Flow, Plan, Region
from scratchgen.scratch.effects import GivesWay

_UNSUPPORTED = frozenset({Flow.PAUSE, Flow.MARK, Flow.IS_MARK, Flow.CONTINUE})
_MOST_GIVING_WAY = 200  # plans; their calls cannot go on in Python if the stack runs out
_MOST_LOCALS = 1000


def native_regions(
    plans: Iterable[Plan], calls: Calls, choosy: bool
) -> tuple[dict[Region, Node], set[Region]]:
    """Those of the plans and of all that they call, with their bodies; and those worth entering."""
    plans = reachable(plans, lambda plan: plan.callees)
    are_many = sum(plan.gives_way for plan in plans) > _MOST_GIVING_WAY

    def cannot(plan: Plan) -> bool:
        # The scheduler makes a block with screen refresh give way when it calls itself.
        scheduled = plan.gives_way and (are_many or calls.is_recursive(plan.routine))
        return scheduled or _is_huge(plan) or any(map(_is_unsupported, plan.nodes))

    def is_slow(plan: Plan) -> bool:
        return choosy and any(map(_mostly_asks_python, _always_run(plan.body)))

    barred = _with_callers(filter(cannot, plans), plans, nodes)
    # What runs only under an `if`, as set-up does, keeps no caller from WebAssembly.
    slow = _with_callers(filter(is_slow, plans), plans, _always_run)

    def is_native(region: Region, body: Node) -> bool:
        if region.plan in barred and (region is region.plan.region or _is_huge(region.plan)):
            return False
        return region.plan not in barred or not any(
            _is_unsupported(node) or _invokes(node, barred) for node in nodes(body)
        )

    def would_gain(body: Node) -> bool:
        found = _always_run(body) if choosy else ()
        return not any(_mostly_asks_python(node) or _invokes(node, slow) for node in found)

    native = {
        region: body for plan in plans for region, body in _regions(plan) if is_native(region, body)
    }
    return native, {region for region, body in native.items() if would_gain(body)}


def _with_callers(
    found: Iterable[Plan], plans: list[Plan], walk: Callable[[Node], Iterable[Node]]
) -> set[Plan]:
    callers: dict[Plan, list[Plan]] = {plan: [] for plan in plans}
    for plan in plans:
        for node in walk(plan.body) if plan.callees else ():
            if node.op is Flow.INVOKE:
                callers[node.data.plan].append(plan)
    return set(reachable(found, callers.__getitem__))


def _always_run(statement: Node) -> Iterator[Node]:
    """The statements that are under no `if`."""
    yield statement
    if statement.op is Op.SEQUENCE or statement.op is Flow.LOOP:
        for inner in statement.args:
            yield from _always_run(inner)


def _invokes(node: Node, plans: set[Plan]) -> bool:
    return node.op is Flow.INVOKE and node.data.plan in plans


def _regions(plan: Plan) -> Iterator[tuple[Region, Node]]:
    yield plan.region, plan.body
    yield from ((n.data, n) for n in plan.nodes if n.op is Flow.LOOP and n.data)


def _is_huge(plan: Plan) -> bool:
    return len(plan.locals) > _MOST_LOCALS


def _is_unsupported(node: Node) -> bool:
    if node.op is Flow.PRIMITIVE:
        return node.data.effects.gives_way is not GivesWay.NEVER
    return node.op in _UNSUPPORTED or (node.op is Flow.LOOP and not node.data)


def _mostly_asks_python(loop: Node) -> bool:
    """An innermost loop that leaves WebAssembly on every turn, such as one that draws."""
    if loop.op is not Flow.LOOP:
        return False
    (turn,) = loop.args
    if any(node.op in (Flow.LOOP, Flow.INVOKE) for node in nodes(turn)):
        return False
    return any(
        node.op is Flow.PRIMITIVE
        or (node.op in (Op.FUNCTION, Op.CONTENTS) and needs_python(operation_rules.rule_of(node)))
        for statement in turn.args
        if statement.op is not Op.IF
        for node in nodes(statement)
    )
