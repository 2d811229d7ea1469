"""The small transformer, and comparisons between activations."""
