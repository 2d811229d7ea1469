"""Other ways of writing a formula, turned into the tokens of the one grammar.

No word is reserved for them: a parameter may still be called `lambda`, or a definition `sinh`.
"""
