"""The formula language. Knows nothing of Scratch."""
