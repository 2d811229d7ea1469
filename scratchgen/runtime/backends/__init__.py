"""Each back end prints plans as code of one kind, and runs that."""
