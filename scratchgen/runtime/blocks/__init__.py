"""What each block does, one module for each part of the palette. Importing registers them."""

from scratchgen.runtime.blocks import control, lists, looks, motion, operators, sensing, sound

__all__ = ["control", "lists", "looks", "motion", "operators", "sensing", "sound"]
