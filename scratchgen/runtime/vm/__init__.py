"""What a running project is made of: values, sprites, threads and the clock."""
