"""Plans as WebAssembly, for the scripts that take the time. It hands back what it cannot do."""
