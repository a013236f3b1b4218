"""`phraselab tunnel`: a web server for annotators only, behind a temporary public address."""

import os
import signal
import threading
from typing import Any

from click import command

from common.public_address import TUNNEL, note
from server.address import LOOPBACK, listen
from server.cli._options import CommandLine
from server.supervisor import end_with_supervisor
from server.tunnel import for_annotators_only, keep_open, require_cloudflared
from server.web import load_application, serve


@command()
def run(options: CommandLine) -> dict[str, Any]:
    """Serve until stopped, or until the tunnel closes."""
    end_with_supervisor()
    require_cloudflared()
    listener, application = listen(LOOPBACK[0], 0), for_annotators_only(load_application())

    def tunnel() -> None:
        try:
            keep_open(listener.getsockname()[1])
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=tunnel, daemon=True).start()
    try:
        serve(application, listener)
    finally:
        note(TUNNEL, "")
    return {}
