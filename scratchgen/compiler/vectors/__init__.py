"""Vector formulas to scripts: `forms` and `overflow`, then `hoisting`, `passes` and `blocks`."""
