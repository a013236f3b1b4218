class InputError(ValueError):
    """Something the user can put right. The message is shown as it is, so it names the cause."""
