"""For teachers: the graphing stage, plots and handouts.

| Stage              | Modules                                    |
|--------------------|--------------------------------------------|
| The true graph     | `breaks`, `curves`                         |
| Plots              | `figures`, `plot`                          |
| The graphing stage | `stage`, `stage_backdrop`, `stage_drawing` |
| Pages              | `handout`, `templating`, `browser`         |
"""
