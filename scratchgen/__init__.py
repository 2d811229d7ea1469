"""A compiler from activation functions to Scratch 3 blocks."""
