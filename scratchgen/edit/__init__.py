"""Editing someone's own project: `add`, `inspect` and `swap`.

| Stage                                | Modules                              |
|--------------------------------------|--------------------------------------|
| What the scripts mention, and when   | `code`, `footprint`, `flow`, `uses`  |
| What a block does when it is run     | `bench`, `kernels`, `naming`         |
| Which blocks belong together         | `survey`, `pairing`                  |
| New bodies, and proof of them        | `rewrite`, `generated`, `proof`      |
| What users call                      | `add`, `inspection`, `swap`, `saving`|
"""
