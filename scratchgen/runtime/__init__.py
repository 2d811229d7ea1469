"""The interpreter, which runs a packed project by translating its scripts to Python.

| Stage                     | Modules                                                       |
|---------------------------|---------------------------------------------------------------|
| Names and kinds           | `program`, `analysis`                                         |
| Scripts to Python         | `statements`, `expressions`, `quick`, `forms`, `probes`, `linker` |
| What the Python works on  | `values`, `blocks`, `actor`, `world`                          |
| Taking turns              | `threads`, `clock`, `engine`                                  |
| What users call           | `player`, `target`, `run`, `options`                          |
"""

from scratchgen.runtime.clock import BudgetError, RunTimeout
from scratchgen.runtime.options import Console, RunOptions, RunResult
from scratchgen.runtime.player import Player
from scratchgen.runtime.target import Target

__all__ = [
    "BudgetError",
    "Console",
    "Player",
    "RunOptions",
    "RunResult",
    "RunTimeout",
    "Target",
]
