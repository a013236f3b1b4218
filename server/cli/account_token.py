"""`account token`: make an API token for an account."""

from typing import Any

from click import argument, command

from accounts.people import user_named
from accounts.tokens import issue_token
from server.cli._options import CommandLine


@command()
@argument("username")
def run(options: CommandLine) -> dict[str, Any]:
    _, secret = issue_token(user=user_named(options.username), name="Made by command")
    return {"token": secret}
