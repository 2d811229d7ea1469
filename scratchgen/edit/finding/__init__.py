"""Where a project computes its activations and their slopes, and for which layers."""
