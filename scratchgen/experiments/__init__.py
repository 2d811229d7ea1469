"""`compare` and `tune`: train with several activations, and say what is more than luck."""
