"""What /health/, the overview and the commands say when a real part fails."""

import os
import sqlite3
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from redis import Redis as RedisClient

from common.disk import DISK_FULL
from harness.installation import Installation
from harness.servers import Redis, TlsRedis, wait_for
from jobs import presence
from tests.server.test_web import TOKEN
from tests.support.simulated import designed_study

needs_redis = pytest.mark.skipif(not Redis.available, reason="Needs redis-server.")
RUN_A_JOB = """
import time
from tests.jobs.functions import queued
job = queued("nothing", is_refit={is_refit})
while job.live:
    time.sleep(0.1)
    job.refresh_from_db()
print(job.state)
"""


def runs_a_job(site, *, is_refit=False):
    return site.python(RUN_A_JOB.format(is_refit=is_refit)) == "done\n"


def start_with_workers(site):
    site.start()
    wait_for(lambda: site.health()["workers"])


def forget_presence(site):
    """As if time had passed: each part must prove itself again."""
    for marker in (site.home / "run").glob("*.alive"):
        os.utime(marker, (0, 0))


@pytest.mark.cold
def test_workers_come_back_and_refits_never_wait(offline, tmp_path):
    offline.env["PYTHONPATH"] = str(Path(__file__).parents[2])
    start_with_workers(offline)
    _, *idle = offline.processes("worker")
    for process in idle:
        process.kill()
    assert runs_a_job(offline)

    offline.python(f"""
from tests.jobs.functions import queued
for _ in range({len(idle)}):
    queued("until_released", marker="{tmp_path}/never")
""")
    running = "from jobs.models import Job; print(Job.objects.filter(state='running').count())"
    wait_for(lambda: int(offline.python(running)) == len(idle) - 1)
    assert runs_a_job(offline, is_refit=True)
    forget_presence(offline)
    wait_for(lambda: offline.health()["problems"] == [], what="busy workers to count as present")
    assert "Traceback" not in offline.log.read_text()


@needs_redis
def test_redis_is_missed_and_found_again(tmp_path):
    with Redis() as redis, Installation(tmp_path / "home", REDIS_URL=redis.url) as site:
        start_with_workers(site)
        # Acknowledging is a ZREM. A worker whose one is cut off would stay deaf for ever.
        assert "cmdstat_zrem" not in RedisClient.from_url(redis.url).info("commandstats")
        redis.kill()
        wait_for(lambda: "broker cannot be reached" in site.log.read_text())
        forget_presence(site)
        wait_for(lambda: "(Redis) cannot be reached" in site.health()["problems"][0])
        assert site.healthy()
        assert not site.health()["workers"]
        redis.start()
        assert runs_a_job(site)
        wait_for(lambda: site.health()["problems"] == [])


@needs_redis
def test_rediss_checks_the_certificate_and_its_name(offline):
    def complaint(url):
        offline.env["REDIS_URL"] = url
        code = "from server.celery import app; app.connection().ensure_connection(max_retries=0)"
        return offline.attempt("shell", "--no-imports", "-c", code).stderr

    with TlsRedis() as redis:
        trusted = f"{redis.url}?ssl_ca_certs={redis.certificate}"
        assert complaint(trusted) == ""
        assert "certificate verify failed: self" in complaint(redis.url)
        assert "Hostname mismatch" in complaint(trusted.replace("127.0.0.1", "localhost"))


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=20m", "none", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Needs the right to mount a small disk.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def test_a_full_disk_is_named_everywhere_and_recovered_from(small_disk, tmp_path):
    (pairs := tmp_path / "pairs.csv").write_text("left,right\nred idea,blue idea\n")
    create = ("study", "create", "--task", "forced-choice", "--items", pairs, "--open")
    env = {"DATABASE_URL": "", "REDIS_URL": "", "TMPDIR": str(small_disk)}
    with Installation(small_disk / "home", **env) as site:
        site.log = tmp_path / "log"
        site.run(*create, "pairs")
        token = {"Authorization": f"Bearer {site.python(TOKEN).strip()}"}
        fill(small_disk)
        done = site.attempt("study", "list")
        assert (done.returncode, done.stderr) == (1, f"phraselab: {DISK_FULL}\n")
        (small_disk / "filler").unlink()

        start_with_workers(site)
        fill(small_disk)
        api = site.cleanup.enter_context(httpx.Client(base_url=f"{site.url}/api/v1", timeout=60))
        upload = {"data": {"name": "text"}, "files": {"files": ("a.txt", b"word " * 10**6)}}
        for reply in (
            api.post("/studies/pairs/join/", json={"consent": True}),
            api.post("/tokens/", json={"name": "More"}, headers=token),
            api.post("/corpora/", **upload, headers=token),
        ):
            assert reply.status_code == 503
            assert DISK_FULL in reply.json()["detail"]
        assert not site.healthy()
        assert DISK_FULL in site.health()["problems"]
        for words in (*create, "more"), ("backup", small_disk / "backup.zip"):
            done = site.attempt(*words)
            assert done.returncode == 1
            assert done.stderr.endswith(f"phraselab: {DISK_FULL}\n")
            assert "Traceback" not in done.stderr

        (small_disk / "filler").unlink()
        assert api.post("/studies/pairs/join/", json={"consent": True}).is_success
        assert runs_a_job(site)
        wait_for(lambda: site.health()["problems"] == [])


@pytest.mark.django_db
@pytest.mark.skipif(bool(os.environ.get("DATABASE_URL")), reason="Concerns SQLite.")
def test_an_old_sqlite_is_named(signed_in, researcher, monkeypatch):
    study = designed_study(owner=researcher)
    for part in presence.PARTS:
        presence.announce(part)
    assert signed_in.get("/health/").json()["problems"] == []
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert signed_in.get("/health/").status_code == 503
    assert "needs 3.35" in signed_in.get(study.get_absolute_url()).text


START_TOGETHER = """
import multiprocessing
from server.celery import join_broker
fork = multiprocessing.get_context("fork")
barrier = fork.Barrier(8)
workers = [fork.Process(target=lambda: (barrier.wait(), join_broker())) for _ in range(8)]
[worker.start() for worker in workers]
[worker.join() for worker in workers]
print({worker.exitcode for worker in workers})
"""


def test_workers_that_start_together_share_a_new_broker(tmp_path):
    with Installation(tmp_path / "home", DATABASE_URL="", REDIS_URL="") as site:
        assert site.python(f"exec({START_TOGETHER!r}, {{}})") == "{0}\n"
