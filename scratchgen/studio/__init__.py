"""The studio: one web page that runs this package under Pyodide.

| Part      | Runs                | Job                                                    |
|-----------|---------------------|--------------------------------------------------------|
| `page`    | where it is written | Puts the page together                                 |
| `packing` | where it is written | Gathers Pyodide, the libraries and this package        |
| `jobs`    | in the page         | All that the page does, answered as pieces of HTML     |
| `web/`    | in the page         | Templates, the style sheet, and the scripts that draw  |
"""
