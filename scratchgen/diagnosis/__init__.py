"""What a recorded training step shows.

| Stage | Modules |
|---|---|
| What learns, when | `incremented_cells`, `weights`, `steps`, `frozen_weights`, `no_updates` |
| What depends on what | `gradients`, `flow`, `neurons` |
| Verdicts | `optimiser`, `last_layer`, `update_fit`, `update_check`, `training` |
| Causes | `weight_uses`, `update_mistakes`, `gradient_mistakes`, `first_wrong_gradient`, `stalls` |
| What users get | `problems`, `script_costs`, `diagnose`, `report` |
"""
