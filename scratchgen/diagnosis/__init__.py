"""What a recorded training step shows."""
