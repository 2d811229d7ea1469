"""The blocks that are no operation of the IR, one module for each part of the palette."""

from scratchgen.runtime.blocks import control, looks, motion, sensing, sound
from scratchgen.runtime.blocks.registry import IMPLEMENTATIONS

# Importing a module registers its blocks.
__all__ = ["IMPLEMENTATIONS", "control", "looks", "motion", "sensing", "sound"]
