"""Functions of a whole list: their shapes, their gradients and their true values."""
