"""The addresses at which people reach this installation.

`serve` leaves a note of those that it sets up, for commands run in another terminal.
"""

from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

DOMAIN, TUNNEL = "domain-address", "tunnel-address"


def site_url() -> str:
    """The public address of all pages; empty if there is none."""
    return settings.PHRASELAB_URL or noted(DOMAIN)


def annotators_url() -> str:
    """The public address of the annotators' pages; empty if there is none."""
    return noted(TUNNEL) or site_url()


def is_local(url: str) -> bool:
    """Whether an address leads only to the computer that it is typed on."""
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "127.0.0.1", "::1") or host.endswith(".localhost")


def note(kind: str, url: str) -> None:
    """Make an address known to other processes. An empty one withdraws it."""
    if url:
        _file(kind).write_text(url)
    else:
        _file(kind).unlink(missing_ok=True)


def noted(kind: str) -> str:
    """The address that `note` was last given."""
    try:
        return _file(kind).read_text()
    except FileNotFoundError:
        return ""


def certificates_folder() -> Path:
    """Where `serve --domain` keeps certificates and their keys."""
    return settings.PHRASELAB_HOME / "certificates"


def local_authority() -> Path:
    """The root certificate behind `serve --domain localhost`, once that has run."""
    return certificates_folder() / "pki" / "authorities" / "local" / "root.crt"


def _file(kind: str) -> Path:
    return settings.PHRASELAB_HOME / "run" / kind
