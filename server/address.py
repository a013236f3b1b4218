"""Where the web server listens, and the address that people use to reach it."""

import os
import socket

from click import option

from common.public_address import site_url
from phraselab.errors import InputError
from server.cli._options import together

LOOPBACK = ("127.0.0.1", "localhost", "::1")
DEFAULT_PORT = 8000


address_options = together(
    option("--host", default=LOOPBACK[0], help="default: this machine only"),
    option("--port", type=int, default=DEFAULT_PORT),
)


def netloc(host: str, port: int) -> str:
    """A host and port as a URL writes them."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def local_url(host: str, port: int) -> str:
    """The address at which this machine reaches a server that listens here."""
    return "http://" + netloc({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


def public_url(host: str = LOOPBACK[0], port: int = DEFAULT_PORT) -> str:
    """The address to give to people: the public one, if there is one."""
    return site_url() or local_url(host, port)


def listen(host: str, port: int) -> socket.socket:
    """Open the listening socket, or say in plain words why not."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {netloc(host, port)}: {error}. Try --port.") from error


def claim(host: str, port: int) -> None:
    """Check that the port is free, so as to fail now rather than in a child process."""
    listen(host, port).close()
    if host not in LOOPBACK:
        os.environ["PHRASELAB_ANY_HOST"] = "1"
