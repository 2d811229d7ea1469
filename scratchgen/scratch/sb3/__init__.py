"""Scripts to and from the JSON of `.sb3` and `.sprite3` files."""
