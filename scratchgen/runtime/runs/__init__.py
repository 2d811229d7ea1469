"""One run as a user asks for it: its options, its starting values and its report."""
