"""A temporary public address for the annotators' pages only, through Cloudflare."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from typing import Any

from django.conf import settings
from django.urls import Resolver404, resolve

from common.public_address import TUNNEL, note
from judgments import api
from phraselab.errors import InputError

_ADDRESS = re.compile(r"https://(?!api\.)[a-z0-9-]+\.trycloudflare\.com")
_FOR_ANNOTATORS = {"annotate", *(pattern.name for pattern in api.urlpatterns)}

Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


def require_cloudflared() -> None:
    """Refuse if the tunnel's program is missing."""
    if not shutil.which("cloudflared"):
        raise InputError("--tunnel needs the program cloudflared, which Cloudflare offers free.")


def for_annotators_only(application: Application) -> Application:
    """The application without its sign-in page, its dashboard and the researchers' API."""

    def gate(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if not _is_for_annotators(environ["PATH_INFO"]):
            start_response("404 Not Found", [("Content-Type", "text/plain")])
            return [b"This address serves only the links of studies."]
        environ["HTTP_HOST"] = "localhost"  # the tunnel's name was not known at start-up
        environ["REMOTE_ADDR"] = environ.get("HTTP_CF_CONNECTING_IP", "")  # to limit joins by
        return application(environ, start_response)

    return gate


def _is_for_annotators(path: str) -> bool:
    if path.startswith(settings.STATIC_URL):
        return True
    try:
        return resolve(path.removesuffix("/") + "/").url_name in _FOR_ANNOTATORS
    except Resolver404:
        return False


def keep_open(port: int) -> None:
    """Run cloudflared until it ends, and make its address known meanwhile."""
    command = ["cloudflared", "tunnel", "--no-autoupdate", "--url", f"http://127.0.0.1:{port}"]
    output: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    line = ""
    with subprocess.Popen(command, text=True, errors="replace", **output) as cloudflared:
        for line in cloudflared.stdout or ():
            if found := _ADDRESS.search(line):
                note(TUNNEL, found[0])
                print(f"Annotators reach your studies at {found[0]}/s/NAME/", flush=True)
    note(TUNNEL, "")
    print(f"The tunnel has closed. cloudflared last said: {line.strip()}", file=sys.stderr)
