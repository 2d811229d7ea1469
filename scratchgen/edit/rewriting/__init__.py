"""Putting another activation in the places that were found."""
