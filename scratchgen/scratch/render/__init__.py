"""Scripts for people, as text and as pictures."""
