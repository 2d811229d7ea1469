"""Vector formulas to scripts: `candidates`, `overflow`, `hoisting`, `lower`, then `blocks`."""
