"""The interpreter, which runs a packed project by translating its scripts to Python."""

from scratchgen.runtime.clock import BudgetError
from scratchgen.runtime.player import Player, Snapshot, Target

__all__ = ["BudgetError", "Player", "Snapshot", "Target"]
