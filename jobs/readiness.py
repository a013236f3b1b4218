"""Whether this installation is fit for a paid crowd: for `doctor` and the launch page."""

import http.client
import shutil
import ssl
import subprocess
import time
from datetime import timedelta
from pathlib import Path
from typing import Any, TypedDict
from urllib.parse import urlsplit

from django.conf import settings
from django.templatetags.static import static
from django.utils import timezone
from django.utils.timesince import timesince

from common.public_address import annotators_url, is_local, local_authority
from jobs.health import storage_problems
from jobs.models import Job
from jobs.presence import absence

PATIENCE_SECONDS = 4
ROOM_BYTES = 2 * 10**9
RENEWED_WITH = 1 / 6  # of its life left; certificates are normally renewed with a third left
CLOCK_SLACK = timedelta(seconds=30)
RECENT_BACKUP = timedelta(days=2)

Verdict = tuple[bool, str]


class Readiness(TypedDict):
    """One thing that a crowd needs: whether it is so, and what was found or should be done."""

    name: str
    ok: bool
    advice: str


def examine() -> list[Readiness]:
    """Check everything. The only request that this sends is to the installation's own address."""
    address, certificate = _address_and_certificate(annotators_url())
    verdicts = {"address": address, "certificate": certificate, "disk": _disk()}
    verdicts |= {"workers": _workers(), "clock": _clock(), "backup": _backup()}
    return [Readiness(name=name, ok=ok, advice=text) for name, (ok, text) in verdicts.items()]


def last_backup_marker() -> Path:
    """A file that each completed backup touches."""
    return settings.PHRASELAB_HOME / "run" / "last-backup"


def _address_and_certificate(url: str) -> tuple[Verdict, Verdict]:
    how = "Serve with --domain NAME on a server, or with --tunnel for a pilot."
    if not url:
        return (False, f"There is no public address. {how}"), (False, "There is none yet.")
    try:
        status, certificate = _visit(url)
    except ssl.SSLCertVerificationError as error:
        advice = f"Browsers will refuse it: {error.verify_message}. See the server's log."
        return (False, f"{url} answers, but its certificate is not valid."), (False, advice)
    except (OSError, http.client.HTTPException) as error:
        advice = "Check that Phraselab runs, that the name points here, and that its port is open."
        return (False, f"{url} does not answer ({error}). {advice}"), (False, "It cannot be read.")
    address = True, f"{url} answers. Try it from a phone too, in case a firewall is in the way."
    if status != 200:
        address = False, f"{url} answers {status}, so it does not lead to Phraselab."
    elif is_local(url):
        address = False, f"{url} works only on this computer. {how}"
    return address, _certificate(certificate)


def _visit(url: str) -> tuple[int, Any]:
    """The status of one of the annotators' files, and the certificate that it came under."""
    parts = urlsplit(url)
    connection: Any = http.client.HTTPConnection(parts.netloc, timeout=PATIENCE_SECONDS)
    if secure := parts.scheme == "https":
        trusted = local_authority() if is_local(url) and local_authority().exists() else None
        context = ssl.create_default_context(cafile=trusted)
        connection = http.client.HTTPSConnection(
            parts.netloc, timeout=PATIENCE_SECONDS, context=context
        )
    try:
        connection.connect()
        certificate = connection.sock.getpeercert() if secure else None
        connection.request("HEAD", static("annotate/page.css"))
        return connection.getresponse().status, certificate
    finally:
        connection.close()


def _certificate(certificate: Any) -> Verdict:
    if not certificate:
        return False, "Answers and passwords travel unencrypted. Serve with --domain NAME."
    start, end = (ssl.cert_time_to_seconds(certificate[key]) for key in ("notBefore", "notAfter"))
    until = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(end))
    if end - time.time() < RENEWED_WITH * (end - start):
        return False, f"It ends at {until} and has not been renewed. See the server's log."
    return True, f"It is valid until {until}."


def _disk() -> Verdict:
    if problems := storage_problems():
        return False, " ".join(problems)
    free = shutil.disk_usage(settings.PHRASELAB_HOME).free
    found = f"{free / 10**9:,.1f} GB are free."
    return (True, found) if free >= ROOM_BYTES else (False, f"Only {found} Make room for 2 GB.")


def _workers() -> Verdict:
    if reason := absence():
        return False, f"{reason} Start Phraselab with `serve`."
    return True, "They are running, so results follow the answers."


def _clock() -> Verdict:
    advice = "Leases and response times go by it. Turn on time synchronisation (NTP)."
    if Job.objects.filter(created_at__gt=timezone.now() + CLOCK_SLACK).exists():
        return False, f"It is earlier than times that are already stored. {advice}"
    if not (timedatectl := shutil.which("timedatectl")):
        return True, "It agrees with the stored times."
    asked = [timedatectl, "show", "--property=NTPSynchronized", "--value"]
    said = subprocess.run(asked, capture_output=True, text=True).stdout.strip()
    if said == "no":
        return False, f"It is not synchronised. {advice}"
    return True, "It is synchronised." if said == "yes" else "It agrees with the stored times."


def _backup() -> Verdict:
    advice = "Serve with --backups FOLDER for one a day, or run `phraselab backup FILE`."
    if not last_backup_marker().exists():
        return False, f"None has been made. {advice}"
    age = timedelta(seconds=time.time() - last_backup_marker().stat().st_mtime)
    found = f"The last was made {timesince(timezone.now() - age, depth=1)} ago."
    return (True, found) if age < RECENT_BACKUP else (False, f"{found} {advice}")
