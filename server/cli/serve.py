"""`phraselab serve`: everything that an installation needs, under one supervisor."""

import http.client
import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from click import IntRange, command, option
from django.conf import settings

from common.public_address import DOMAIN, TUNNEL, note, noted
from phraselab.errors import InputError
from server.address import address_options, claim, local_url, public_url
from server.cli._options import CommandLine
from server.demo.request import request_demo
from server.https import Front, https_options
from server.supervisor import Service, stop_all, stop_requested
from server.tunnel import require_cloudflared

RESTART_PAUSE = 15  # seconds; these two talk to other people's servers when they start


@command()
@address_options
@https_options
@option("--tunnel", is_flag=True, help="give the annotators' pages a temporary public address")
@option("--backups", type=Path, metavar="FOLDER", help="back up to this folder every day")
@option("--keep", type=IntRange(1), metavar="N", help="how many of those backups (default 7)")
@option("--no-demo", is_flag=True, help="do not build the demo studies")
def run(options: CommandLine) -> dict[str, Any]:
    """Start the services, and start again any that ends."""
    front = Front.chosen(options) if options.domain else None
    claim(options.host, options.port)
    _prepare_environment(options, front)
    stopping = stop_requested()
    if not options.no_demo:
        request_demo()
    note(DOMAIN, front.url if front else "")
    note(TUNNEL, "")
    address = ["--host", options.host, "--port", str(options.port)]
    outward = _outward_services(options, front, address)
    services = [*outward, Service("web", *address), Service("worker"), Service("scheduler")]
    try:
        announced = False
        while not stopping.wait(1 if announced else 0.2):
            if not announced and any(each.process.poll() is not None for each in outward):
                raise InputError("The public address could not be set up; the cause is above.")
            for service in services:
                service.revive()
            if not announced and (announced := _is_ready(options, front)):
                url = front.url if front else public_url(options.host, options.port)
                print(f"Phraselab is running at {url}/ (Ctrl-C stops it).", flush=True)
    finally:
        print("Stopping.", file=sys.stderr)
        stop_all(services)
        note(DOMAIN, "")
        note(TUNNEL, "")
    return {}


def _prepare_environment(options: CommandLine, front: Front | None) -> None:
    """Check the options, and hand them to the services as the variables that they read."""
    if options.tunnel:
        if front or settings.PHRASELAB_URL:
            raise InputError("--tunnel is for an installation without --domain or PHRASELAB_URL.")
        require_cloudflared()
    if front:
        os.environ["PHRASELAB_URL"] = front.url
    if options.backups:
        options.backups.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.environ["PHRASELAB_BACKUPS"] = str(options.backups.resolve())
    if options.keep:
        if not os.environ.get("PHRASELAB_BACKUPS"):
            raise InputError("--keep goes with --backups FOLDER.")
        os.environ["PHRASELAB_BACKUPS_KEPT"] = str(options.keep)


def _outward_services(options: CommandLine, front: Front | None, web: list[str]) -> list[Service]:
    if options.tunnel:
        return [Service("tunnel", pause=RESTART_PAUSE)]
    if not front:
        return []
    words = ["https", "--domain", front.domain, "--https-port", str(front.https_port), *web]
    words += ["--http-port", str(front.http_port)] if front.http_port else []
    return [Service(*words, pause=RESTART_PAUSE)]


def _is_ready(options: CommandLine, front: Front | None) -> bool:
    public = front.is_up() if front else bool(noted(TUNNEL)) or not options.tunnel
    return public and answers(local_url(options.host, options.port))


def answers(url: str) -> bool:
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=2)
    try:
        connection.request("GET", "/health/", headers={"Host": "localhost"})
        return connection.getresponse().status in (200, 503)  # `web` prints what is wrong
    except OSError:
        return False
    finally:
        connection.close()
