"""Scratch 3 scripts and files. Knows nothing of activations."""
