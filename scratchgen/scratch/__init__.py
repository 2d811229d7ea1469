"""Scratch 3 scripts and files. Knows nothing of activations.

| Stage                    | Modules                                    |
|--------------------------|--------------------------------------------|
| Scripts as a tree        | `opcodes`, `tree`, `builder`, `cast`       |
| Tree to JSON and back    | `references`, `encode`, `layout`, `decode` |
| New and changed projects | `project`, `editing`, `state`, `validate`  |
| Files                    | `archive`, `outline`, `room`               |
| Scripts for people       | `notation`, `picture`, `picture_parts`     |
"""
