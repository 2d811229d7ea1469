"""The formula language. Knows nothing of Scratch.

| Stage             | Modules                                          |
|-------------------|--------------------------------------------------|
| What a formula is | `nodes`, `activation`                            |
| Text to nodes     | `source`, `syntax`, `resolve`, `scope`, `reader` |
| Nodes to nodes    | `expand`, `derivative`, `simplify`               |
| True values       | `exact`, `probes`, `truth`                       |
| Nodes to text     | `printer`, `mathml`                              |
"""
