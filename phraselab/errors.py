"""The one error that means bad input, whose message is fit to show to the user."""


class InputError(ValueError):
    """Something the user can put right. The message is shown as it is, so it names the cause."""
