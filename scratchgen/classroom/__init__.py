"""For teachers: the graphing stage, plots and handouts."""
