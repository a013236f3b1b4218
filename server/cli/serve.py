"""`phraselab serve`: everything that an installation needs, under one supervisor."""

import http.client
import sys
from typing import Any
from urllib.parse import urlsplit

from click import command, option

from server.address import address_options, claim, local_url, public_url
from server.cli._options import CommandLine
from server.demo.request import request_demo
from server.supervisor import Service, stop_all, stop_requested


@command()
@address_options
@option("--no-demo", is_flag=True, help="do not build the demo studies")
def run(options: CommandLine) -> dict[str, Any]:
    claim(options.host, options.port)
    stopping = stop_requested()
    url = public_url(options.host, options.port)
    if not options.no_demo:
        request_demo()
    services = [
        Service("web", "--host", options.host, "--port", str(options.port)),
        Service("worker"),
        Service("scheduler"),
    ]
    try:
        announced = False
        while not stopping.wait(1 if announced else 0.2):
            for service in services:
                service.revive()
            if not announced and (announced := answers(local_url(options.host, options.port))):
                print(f"Phraselab is running at {url}/ (Ctrl-C stops it).", flush=True)
    finally:
        print("Stopping.", file=sys.stderr)
        stop_all(services)
    return {}


def answers(url: str) -> bool:
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=2)
    try:
        connection.request("GET", "/health/", headers={"Host": "localhost"})
        return connection.getresponse().status in (200, 503)  # `web` prints what is wrong
    except OSError:
        return False
    finally:
        connection.close()
