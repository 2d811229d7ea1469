"""Plans as Python functions. Every script starts here."""
