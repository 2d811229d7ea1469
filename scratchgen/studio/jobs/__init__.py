"""What the page asks of Python. A job takes a `Request`, and gives an `Answer`.

There is a module for each screen: `invent`, `race`, `project` and `teach`. The worker calls
`dispatch`. Nothing here needs a browser, so the tests call jobs directly too.
"""
