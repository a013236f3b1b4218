"""The error for an annotator's request, with its HTTP status and code."""

from phraselab.errors import InputError


class Refusal(InputError):
    """An annotator's request that cannot be met. Front ends act on `code`."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


def unknown_token() -> Refusal:
    """The refusal of a request without a valid annotator token."""
    return Refusal(401, "unknown_token", "Send the token from joining as Authorization: Bearer.")
