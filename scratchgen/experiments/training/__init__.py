"""Running a project once for each seed, on all cores, and saying how each run ended."""
