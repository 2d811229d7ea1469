"""A classifier that trains in Scratch."""
