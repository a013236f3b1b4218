"""`account reset`: an administrator's reset, from the server's shell."""

from typing import Any

from click import argument, command

from accounts.people import user_named
from accounts.signin import reset_account
from server.address import public_url
from server.cli._options import CommandLine


@command()
@argument("username")
def run(options: CommandLine) -> dict[str, Any]:
    return {"link": public_url() + reset_account(user_named(options.username))}
