"""`build`: new projects and sprite files that hold activations' blocks."""
