"""The back end that records a run: every value remembers its parents and the block that made it."""

from scratchgen.runtime.backends.tape.entries import (
    Cell,
    ControlContext,
    Entry,
    Site,
    Store,
    Tape,
    origin,
)

__all__ = ["Cell", "ControlContext", "Entry", "Site", "Store", "Tape", "origin"]
