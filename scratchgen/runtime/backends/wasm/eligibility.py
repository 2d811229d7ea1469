"""Which regions WebAssembly can run, and could gain by running."""

from collections.abc import Iterable, Iterator

from scratchgen.program.calls import Calls, reachable
from scratchgen.program.ir import Node, Op, nodes
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.wasm.call_linking import needs_python
from scratchgen.runtime.passes.plan import Flow, Plan, Region
from scratchgen.scratch.effects import GivesWay

_UNSUPPORTED = frozenset({Flow.PAUSE, Flow.MARK, Flow.IS_MARK, Flow.CONTINUE})
_MOST_GIVING_WAY = 200  # plans; their calls cannot go on in Python if the stack runs out
_MOST_LOCALS = 1000


def native_regions(plans: Iterable[Plan], calls: Calls, choosy: bool) -> dict[Region, Node]:
    """Those of the plans and of all that they call, each with its body."""
    plans = reachable(plans, lambda plan: plan.callees)
    callers: dict[Plan, list[Plan]] = {plan: [] for plan in plans}
    for plan in plans:
        for callee in plan.callees:
            callers[callee].append(plan)
    are_many = sum(plan.gives_way for plan in plans) > _MOST_GIVING_WAY

    def is_barred(plan: Plan) -> bool:
        # The scheduler makes a block with screen refresh give way when it calls itself.
        scheduled = plan.gives_way and (are_many or calls.is_recursive(plan.routine))
        return scheduled or _is_huge(plan) or not _is_native(plan.body, set(), choosy)

    barred = set(reachable(filter(is_barred, plans), callers.__getitem__))
    return {
        region: body
        for plan in plans
        for region, body in _regions(plan)
        if plan not in barred
        or (region is not plan.region and not _is_huge(plan) and _is_native(body, barred, choosy))
    }


def _regions(plan: Plan) -> Iterator[tuple[Region, Node]]:
    yield plan.region, plan.body
    yield from ((n.data, n) for n in plan.nodes if n.op is Flow.LOOP and n.data)


def _is_huge(plan: Plan) -> bool:
    return len(plan.locals) > _MOST_LOCALS


def _is_native(root: Node, barred: set[Plan], choosy: bool) -> bool:
    for node in nodes(root):
        op = node.op
        if op in _UNSUPPORTED or (op is Flow.INVOKE and node.data.plan in barred):
            return False
        if op is Flow.PRIMITIVE and node.data.effects.gives_way is not GivesWay.NEVER:
            return False
        if op is Flow.LOOP and (not node.data or (choosy and _mostly_asks_python(node))):
            return False
    return True


def _mostly_asks_python(loop: Node) -> bool:
    """An innermost loop that leaves WebAssembly on every turn, such as one that draws."""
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
