"""The interpreter. `passes` turn a `Program`'s IR into plans, which `backends` print and run.

What an operation means is in `operation_rules`, and what any other block does is in `blocks`.
"""

from scratchgen.runtime.player import Player
from scratchgen.runtime.runs.options import Action, Console, RunOptions, RunResult
from scratchgen.runtime.target import Target
from scratchgen.runtime.vm.clock import BudgetError, RunTimeout

__all__ = [
    "Action",
    "BudgetError",
    "Console",
    "Player",
    "RunOptions",
    "RunResult",
    "RunTimeout",
    "Target",
]
