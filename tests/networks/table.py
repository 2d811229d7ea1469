"""The transformer's table of vectors, in a judge's project or the interpreter's sprite."""


def read_rows(project, name, rows, width, further=0):
    """Of the run of rows whose start the variable `name` holds."""
    start = int(float(project.get(name))) + further
    columns = (project.get_list(f"column {n + 1}")[start : start + rows] for n in range(width))
    return [list(map(float, row)) for row in zip(*columns, strict=True)]


def write_rows(project, name, rows):
    start = int(float(project.get(name)))
    for number, values in enumerate(zip(*rows, strict=True), 1):
        column = project.get_list(f"column {number}")
        column[start : start + len(rows)] = values
        project.set_list(f"column {number}", column)
