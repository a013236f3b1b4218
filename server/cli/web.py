"""`phraselab web`: the web server's processes, on one listening socket."""

import os
import resource
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from click import command, option
from django.db import connections

from accounts.invitations import first_account_link
from jobs.health import storage_problems
from server.address import address_options, listen, public_url
from server.cli._options import CommandLine
from server.forks import keep_running
from server.supervisor import end_with_supervisor
from server.web import load_application, serve

OPEN_FILES = 10_000  # a connection may need a socket and two files; the usual limit is 1,024


@command()
@address_options
@option("--processes", type=int, default=min(max(os.cpu_count() or 2, 2), 6))
def run(options: CommandLine) -> dict[str, Any]:
    end_with_supervisor()
    listener = listen(options.host, options.port)
    for problem in storage_problems():
        print(problem, file=sys.stderr)
    if link := first_account_link():
        url = public_url(options.host, options.port)
        print(f"Create the first account with this one-time link:\n  {url}{link}", flush=True)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        most = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
    application = load_application()
    connections.close_all()
    keep_running([partial(serve, application, listener)] * max(options.processes, 1))
    return {}
