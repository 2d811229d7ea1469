"""The formula language and its catalogue. Knows nothing of Scratch."""
