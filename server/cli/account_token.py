from argparse import ArgumentParser, Namespace
from typing import Any

from accounts.people import user_named
from accounts.tokens import issue_token

HELP = "Make an API token for an account"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("username")


def run(options: Namespace) -> dict[str, Any]:
    _, secret = issue_token(user=user_named(options.username), name="Made by command")
    return {"token": secret}
