"""A small transformer that trains inside Scratch, and comparisons of activations.

| Stage                    | Modules                                                     |
|--------------------------|-------------------------------------------------------------|
| What is asked for        | `settings`, `text`                                          |
| Arithmetic, as blocks    | `table`, `matrices`, `softmax`                              |
| The model                | `attention`, `layers`, `model`                              |
| The project around it    | `learning`, `words`, `training`, `stage`                    |
| Runs, and what they show | `trials`, `workers`, `intervals`, `ranking`, `contenders`   |
| What users see           | `report`, `charts`                                          |
| What users call          | `generating`, `comparing`                                   |
"""
