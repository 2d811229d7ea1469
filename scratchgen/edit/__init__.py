"""Editing someone's own project: `add`, `inspect` and `swap`.

| Stage                              | Modules                                          |
|------------------------------------|--------------------------------------------------|
| What the scripts mention, and when | `code`, `footprint`, `flow`, `uses`, `inline`    |
| What a block does when it is run   | `bench`, `kernels`, `naming`, `generated`        |
| Which blocks belong together       | `survey`, `choosing`, `links`, `pairing`         |
| New bodies, and proof of them      | `wiring`, `rewrite`, `proof`, `surgery`          |
| What a built file needs besides    | `self_test`                                      |
| What users call                    | `add`, `inspection`, `swap`, `saving`, `refusal` |
"""
