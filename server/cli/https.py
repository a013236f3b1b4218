"""`phraselab https`: HTTPS in front of a web server that runs apart."""

from typing import Any

from click import command

from phraselab.errors import InputError
from server.address import address_options, local_url
from server.cli._options import CommandLine
from server.https import Front, https_options
from server.supervisor import end_with_supervisor


@command()
@https_options
@address_options
def run(options: CommandLine) -> dict[str, Any]:
    """Pass requests on to the web server at --host and --port."""
    end_with_supervisor()
    front = Front.chosen(options)
    front.serve(local_url(options.host, options.port))
    ports = " and ".join(str(port) for port in (front.http_port, front.https_port) if port)
    raise InputError(
        f"Caddy has ended. It needs port {ports} free (Debian's own caddy service takes 80), and "
        "the right to listen below 1024, which the systemd unit in the manual grants."
    )
