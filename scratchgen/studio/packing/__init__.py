"""What the page carries: Pyodide, the libraries and this package, with their licences."""
