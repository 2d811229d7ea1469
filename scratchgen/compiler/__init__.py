"""From a formula to scripts: repairs, lowering and list loops."""
