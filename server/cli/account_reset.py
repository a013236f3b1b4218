"""`account reset`: an administrator's reset, from the server's shell."""

from argparse import ArgumentParser, Namespace
from typing import Any

from accounts.people import user_named
from accounts.signin import reset_account
from server.address import public_url

HELP = "Print a one-time link that sets a new password, and end the account's tokens"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("username")


def run(options: Namespace) -> dict[str, Any]:
    return {"link": public_url() + reset_account(user_named(options.username))}
