"""Results as tables, JSON, pages and `.act` files."""
