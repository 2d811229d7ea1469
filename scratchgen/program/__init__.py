"""A loaded project: resolved names, a small IR, and what can be known of it without running it.

Every analysis is sound: a run does nothing that it rules out. `Program` has them all.
"""

from scratchgen.program.loaded import Program

__all__ = ["Program"]
