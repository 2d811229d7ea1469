"""For teachers: plots, handouts and the graphing stage."""
