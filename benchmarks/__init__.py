"""Speed, as ratios measured side by side. Run each from the checkout: `python -m benchmarks.NAME`.

A benchmark ends with status 1 if it misses a target.
"""
