"""The interpreter, which runs a packed project by translating its scripts to Python.

| Stage                    | Modules                                             |
|--------------------------|-----------------------------------------------------|
| Names and kinds          | `program`, `analysis`, `registry`                   |
| Scripts to Python        | `statements`, `loops`, `probes`, `source`, `linker` |
| Reporters to Python      | `expressions`, `quick`, `forms`, `indexes`          |
| What the Python works on | `values`, `texts`, `blocks`, `actor`, `world`       |
| Taking turns             | `threads`, `clock`, `engine`                        |
| One run                  | `options`, `user_input`, `presets`, `run`, `report` |
| What users call          | `player`, `target`                                  |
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
