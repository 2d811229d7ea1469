"""Replaying the activation blocks of a file in the interpreter, against true values."""
