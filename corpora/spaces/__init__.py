"""A corpus's semantic space: building it, evaluating it and looking up phrases in it."""
