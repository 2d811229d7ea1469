"""Editing someone's own project: `add`, `inspect` and `swap`.

| Stage of `swap`                                       | Modules                |
|-------------------------------------------------------|------------------------|
| Which formulas work on which neurons                  | `finding/`             |
| Which layers change, and so which statements          | `choosing`, `planning` |
| New statements, written into a copy                   | `rewriting/`           |
| Whether the copy is right: by recording, or by reading | `confirming`, `unconfirmed_uses` |
"""
