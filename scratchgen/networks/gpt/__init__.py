"""A small transformer that learns to make up words."""
