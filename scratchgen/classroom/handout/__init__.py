"""Printable lessons.

| Stage                | Modules                                                           |
|----------------------|-------------------------------------------------------------------|
| Running the blocks   | `running`, `changes`                                              |
| What there is to say | `stories`, `facts`, `worked`, `exercises`, `lesson`, `comparison` |
| Putting it on paper  | `numbers`, `formulas`, `drawing`, `by_hand`, `page`               |
| What users call      | `writing`                                                         |
"""
