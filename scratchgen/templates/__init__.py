"""Costumes, pages and stylesheets that go into generated files."""
