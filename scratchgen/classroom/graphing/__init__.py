"""The stage of a built project, which graphs its own blocks."""
