"""Replaying packed blocks against true values, for `build` and `check`."""
