"""A small transformer that trains inside Scratch, and comparisons of activations.

| Stage                        | Modules                                  |
|------------------------------|------------------------------------------|
| What is asked for            | `settings`, `text`                       |
| Arithmetic, as blocks        | `table`, `matrices`, `softmax`           |
| The model                    | `attention`, `feed_forward`, `model`     |
| The project around it        | `training`, `words`, `stage`, `project`  |
| Runs, and what they show     | `trials`, `workers`, `ranking`           |
| What users call, and see     | `generating`, `comparing`, `report`      |
"""
