"""Reading text files into a stored corpus of tagged tokens, and searching it."""
