"""What a recorded training step shows.

| Stage                | Modules                                                         |
|----------------------|-----------------------------------------------------------------|
| What learns, when    | `revisions`, `weights`, `steps`, `unlearnt`, `untrained`        |
| What depends on what | `gradients`, `flow`, `neurons`                                  |
| Verdicts             | `optimiser`, `last_layer`, `fit`, `judging`, `training`         |
| Causes               | `cases`, `slips`, `backward_slips`, `first_untrue`, `stalls`    |
| What users get       | `problems`, `shares`, `diagnose`, `report`                      |
"""
