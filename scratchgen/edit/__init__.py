"""Working on someone's own project: add, inspect and swap."""
