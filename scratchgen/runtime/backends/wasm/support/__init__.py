"""Python that only ever runs as WebAssembly: how values are held there, and quick ways for rules.

A function here takes the place of the one of its name that a rule uses. It reaches that one, for
what it cannot do itself, through its module, as in `operation_rules.number`. A text or a list is
an address.
"""
