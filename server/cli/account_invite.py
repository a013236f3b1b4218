"""`account invite`: print a one-time link that makes an account."""

from typing import Any

from click import command, option

from accounts.invitations import invite
from server.address import public_url
from server.cli._options import CommandLine


@command()
@option("--administrator", is_flag=True, help="with access to everything")
def run(options: CommandLine) -> dict[str, Any]:
    return {"link": public_url() + invite(by=None, administrator=options.administrator)}
