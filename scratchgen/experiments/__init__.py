"""Training runs that compare activations, and their statistics and reports."""
