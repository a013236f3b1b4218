from argparse import ArgumentParser, Namespace
from typing import Any

from accounts.invitations import invite
from server.address import public_url

HELP = "Print a one-time link that makes an account"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--administrator", action="store_true", help="with access to everything")


def run(options: Namespace) -> dict[str, Any]:
    return {"link": public_url() + invite(by=None, administrator=options.administrator)}
