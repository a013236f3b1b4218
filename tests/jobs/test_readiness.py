import os
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from common.public_address import local_authority
from harness.servers import free_port
from jobs.models import Job
from jobs.readiness import examine, last_backup_marker
from server import backup_schedule

pytestmark = pytest.mark.django_db


def advice_on(name):
    (check,) = [check for check in examine() if check["name"] == name]
    return "" if check["ok"] else check["advice"]


class Elsewhere(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(404)


def test_a_new_installation_is_told_what_it_lacks(settings):
    assert "--domain" in advice_on("address") and "--backups" in advice_on("backup")
    assert "serve" in advice_on("workers")
    settings.PHRASELAB_URL = f"http://127.0.0.1:{free_port()}"
    assert "does not answer" in advice_on("address")
    Job.objects.filter(pk=Job.objects.create().pk).update(
        created_at=datetime(2999, 1, 1, tzinfo=UTC)
    )
    assert "earlier than times" in advice_on("clock")


@pytest.mark.parametrize(
    "name, days_left, advice",
    [("127.0.0.1", 60, ""), ("127.0.0.1", 5, "not been renewed"), ("other.test", 60, "mismatch")],
)
def test_a_certificate_is_judged_as_a_browser_would(settings, name, days_left, advice):
    authority, end = trustme.CA(), datetime.now(UTC) + timedelta(days=days_left)
    local_authority().parent.mkdir(parents=True)
    authority.cert_pem.write_to_path(local_authority())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    life = {"not_before": end - timedelta(days=90), "not_after": end}
    authority.issue_cert(name, **life).configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), Elsewhere) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.PHRASELAB_URL = f"https://127.0.0.1:{server.server_port}"
        found, address = advice_on("certificate"), advice_on("address")
        server.shutdown()
    assert advice in found and bool(found) == bool(advice)
    assert "does not lead to Phraselab" in address or "not valid" in address


def test_backups_are_made_daily_and_only_our_oldest_are_removed(settings, run_jobs, tmp_path):
    settings.PHRASELAB_BACKUPS, settings.PHRASELAB_BACKUPS_KEPT = str(tmp_path), 2
    names = [
        "phraselab-20200101T000000Z.zip",
        "phraselab-20200102T000000Z.zip",
        "phraselab-mine.zip",
    ]
    for name in names:
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, time.time() - 25 * 3600))
    for expected in ["done"], []:
        backup_schedule.request_if_due()
        assert [job.state for job in run_jobs()] == expected
    kept = sorted(path.name for path in tmp_path.iterdir())
    assert len(kept) == 3 and [kept[0], kept[2]] == names[1:]
    assert not advice_on("backup")
    os.utime(last_backup_marker(), (0, time.time() - 3 * 86400))
    assert "3\xa0days ago" in advice_on("backup")


def test_a_failed_backup_waits_before_the_next_try(settings, run_jobs, tmp_path):
    (tmp_path / "file").touch()
    settings.PHRASELAB_BACKUPS = str(tmp_path / "file" / "backups")
    for expected in ["failed"], []:
        backup_schedule.request_if_due()
        assert [job.state for job in run_jobs()] == expected
    assert advice_on("backup")
