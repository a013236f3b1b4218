"""The real web server, with clients that are slow, large, or there at the wrong moment."""

import hashlib
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import psutil
import pytest

from harness.installation import Installation
from harness.servers import wait_for
from harness.stalling import STALLS, stalled

TOKEN = """
from django.contrib.auth.models import User
from accounts.tokens import issue_token
print(issue_token(user=User.objects.create_superuser("researcher"), name="Test")[1])
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    (folder / "pairs.csv").write_text("left,right\nred idea,blue idea\nold sky,new sky\n")
    public = {"PHRASELAB_URL": "https://localhost", "DATABASE_URL": ""}
    with Installation(folder / "home", **public) as site:
        items = ("--items", folder / "pairs.csv")
        site.run("study", "create", "pairs", "--task", "forced-choice", *items, "--open")
        site.token = site.python(TOKEN).strip()
        yield site.start(web_only=True)


@pytest.fixture
def proxy(site):
    with httpx.Client(base_url=site.url, headers={"X-Forwarded-Proto": "https"}, timeout=30) as c:
        yield c


def join(proxy):
    return proxy.post("/api/v1/studies/pairs/join/", json={"consent": True})


def test_stalled_clients_hold_nobody_up_and_may_go_on(site, proxy):
    with stalled(site.port, list(STALLS), 200) as clients:
        joined = join(proxy).json()
        answer = {"trial": joined["trial"]["id"], "choice": [0]}
        token = {"Authorization": f"Bearer {joined['token']}"}
        assert proxy.post("/api/v1/answers/", json=answer, headers=token).status_code == 200
        clients[0].sendall(b"pe: application/json\r\n\r\n")
        assert clients[0].recv(12) == b"HTTP/1.1 401"
        assert clients[2].recv(12) == b"HTTP/1.1 200"


def test_the_proxy_says_whether_a_request_was_encrypted(site, proxy):
    assert httpx.get(f"{site.url}/sign-in/").headers["Location"].startswith("https://")
    assert "Secure" in proxy.get("/sign-in/").headers["Set-Cookie"]


def test_a_large_upload_arrives_whole(site, proxy):
    text = b"".join(b"Sentence number %d.\n" % number for number in range(1_000_000))
    reply = proxy.post(
        "/api/v1/corpora/",
        data={"name": "large"},
        files={"files": ("large.txt", text)},
        headers={"Authorization": f"Bearer {site.token}"},
    )
    assert reply.status_code == 201, reply.text
    [stored] = site.home.rglob("*large.txt")
    assert hashlib.sha256(stored.read_bytes()).digest() == hashlib.sha256(text).digest()


def test_killed_processes_are_replaced(site):
    for child in psutil.Process(site.process.pid).children():
        child.kill()
    wait_for(site.healthy, seconds=30)


def test_a_request_in_flight_outlives_a_stop(site, proxy):
    def is_waiting():
        """The join has opened the queue in which SQLite's writers wait."""
        children = psutil.Process(site.process.pid).children()
        return any("writers.lock" in f.path for child in children for f in child.open_files())

    with closing(sqlite3.connect(site.home / "phraselab.sqlite3")) as db, ThreadPoolExecutor() as t:
        db.execute("BEGIN IMMEDIATE")
        reply = t.submit(join, proxy)
        wait_for(is_waiting, seconds=30)
        children = psutil.Process(site.process.pid).children()
        site.process.terminate()
        wait_for(lambda: sum(c.is_running() and c.status() != "zombie" for c in children) <= 1)
        db.rollback()
        assert reply.result().json()["token"]
    site.stop()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", site.port))
    site.start(web_only=True)
