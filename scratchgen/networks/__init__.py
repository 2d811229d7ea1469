"""Whole networks that train inside Scratch."""
