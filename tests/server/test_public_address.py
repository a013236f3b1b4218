"""HTTPS through Caddy, the tunnel, and `doctor`: all on loopback."""

import os
import shlex
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from harness.installation import Installation
from harness.servers import free_port, wait_for
from server.https import Front
from tests.judgments.test_page import begin

UNIT = Path(__file__).parents[2] / "deploy" / "phraselab.service"
STUDY = "from tests.support.crowd import *; open_study('pilot', pairs=2)"
STAND_IN = """#!{python}
import sys, time
open("{folder}/arguments", "w").write(" ".join(sys.argv[1:]))
print("INF Requesting new quick Tunnel on trycloudflare.com...", file=sys.stderr, flush=True)
if {fails}:
    sys.exit('failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel"')
print("INF |  https://four-odd-words.trycloudflare.com  |", file=sys.stderr, flush=True)
time.sleep(600)
"""
needs_caddy = pytest.mark.skipif(
    not (shutil.which("caddy") or os.environ.get("CI")), reason="Needs caddy on PATH."
)


def serve(site, *words):
    with site.log.open("ab") as log:
        command = site.command(*words, "--port", site.port)
        site.process = subprocess.Popen(command, env=site.env, stdout=log, stderr=log)
    wait_for(lambda: "is running" in site.log.read_text() or site.process.poll() is not None)
    assert site.process.poll() is None, site.log.read_text()


def with_stand_in(site, folder, fails=False):
    program = folder / "cloudflared"
    program.write_text(STAND_IN.format(python=sys.executable, folder=folder, fails=fails))
    program.chmod(0o700)
    site.env["PATH"] = f"{folder}{os.pathsep}{site.env['PATH']}"


def checks(site):
    return {check["name"]: check for check in site.run("doctor")["checks"]}


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    """An installation served by the systemd unit's command, as localhost."""
    folder = tmp_path_factory.mktemp("secure")
    (line,) = [line for line in UNIT.read_text().splitlines() if line.startswith("ExecStart=")]
    line = line.replace("lab.example.org", "localhost").replace("/var/lib/phraselab", str(folder))
    with Installation(folder / "a home") as site:
        site.run("study", "list")
        site.python(STUDY)
        site.https, site.http = free_port(), free_port()
        serve(site, *shlex.split(line)[1:], "--https-port", site.https, "--http-port", site.http)
        site.url, site.backups = f"https://localhost:{site.https}", folder / "backups"
        root = site.home / "certificates/pki/authorities/local/root.crt"
        site.trust = ssl.create_default_context(cafile=root)
        yield site


@needs_caddy
def test_plain_addresses_redirect_and_cookies_are_secure(secure):
    for port in secure.http, secure.port:
        moved = httpx.get(f"http://localhost:{port}/s/pilot/?a=1")
        assert moved.headers["Location"] == f"{secure.url}/s/pilot/?a=1"
    reply = httpx.get(f"{secure.url}/sign-in/", verify=secure.trust)
    assert "Secure" in reply.headers["Set-Cookie"]
    assert "Strict-Transport-Security" not in reply.headers  # it would spoil localhost for a year
    assert secure.first_account_link().startswith(secure.url)
    assert secure.run("account", "invite")["link"].startswith(secure.url)
    everything = psutil.Process(secure.process.pid).children(recursive=True)
    sockets = [each for process in everything for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


@needs_caddy
def test_a_researcher_and_an_annotator_work_through_it(secure, browser, tmp_path):
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        begin(page, f"{secure.url}/s/pilot/")
        with page.expect_response("**/answers/") as stored:
            page.locator(".option").first.click()
        assert stored.value.json()["answered"] == 1
        secure.sign_up(page)
        page.goto(f"{secure.url}/studies/pilot/launch/")
        expect(page.locator("#entry-link")).to_contain_text(f"{secure.url}/s/pilot/")
        expect(page.locator(".checklist .good", has_text="Certificate")).to_be_visible()

    # The last row is at fault, so its number shows that all 60 MB arrived.
    rows = f"left,right\n{('a' * 10_000 + ',' + 'b' * 10_000 + chr(10)) * 3000}same,same\n"
    header = {"Authorization": f"Bearer {secure.run('account', 'token', 'researcher')['token']}"}
    with httpx.Client(base_url=f"{secure.url}/api/v1", verify=secure.trust, headers=header) as api:
        upload = {"files": {"file": ("big.csv", rows)}, "data": {"kind": "pairs"}, "timeout": 120}
        job = api.post("/studies/pilot/uploads/", **upload).json()["id"]
        error = wait_for(lambda: api.get(f"/jobs/{job}/", timeout=60).json()["error"])
    assert "row 3002" in error


@needs_caddy
def test_doctor_finds_all_well_but_the_local_address(secure):
    wait_for(lambda: list(secure.backups.glob("phraselab-*")) and secure_health(secure)["workers"])
    found = checks(secure)
    assert list(found) == ["address", "certificate", "disk", "workers", "clock", "backup"]
    assert "only on this computer" in found["address"]["advice"]
    assert all(found[name]["ok"] for name in ("certificate", "workers", "backup"))


def secure_health(site):
    return httpx.get(f"{site.url}/health/", verify=site.trust).json()


@needs_caddy
def test_a_public_name_gives_settings_that_caddy_takes(tmp_path):
    (path := tmp_path / "Caddyfile").write_text(Front("lab.example.org", 443, 80).caddyfile("a:1"))
    adapted = subprocess.run(["caddy", "adapt", "--config", path], capture_output=True, text=True)
    assert '"listen":[":443"]' in adapted.stdout and "lab.example.org" in adapted.stdout


def test_a_tunnel_leads_to_the_annotators_pages_only(offline, tmp_path):
    with_stand_in(offline, tmp_path)
    offline.run("study", "list")
    offline.python(STUDY)
    serve(offline, "serve", "--no-demo", "--tunnel")
    assert "https://four-odd-words.trycloudflare.com/s/" in offline.log.read_text()
    headers = {"Host": "four-odd-words.trycloudflare.com", "X-Forwarded-Proto": "https"}
    target = (tmp_path / "arguments").read_text().split()[-1]
    with httpx.Client(base_url=target, headers=headers, timeout=60) as far:
        assert far.get("/s/pilot/").is_success and far.get("/static/annotate/main.js").is_success
        assert far.get("/s/pilot").headers["Location"] == "/s/pilot/"
        joined = far.post("/api/v1/studies/pilot/join/", json={"consent": True}).json()
        answer = {"trial": joined["trial"]["id"], "choice": [0]}
        token = {"Authorization": f"Bearer {joined['token']}"}
        assert far.post("/api/v1/answers/", json=answer, headers=token).json()["answered"] == 1
        invitation = offline.first_account_link().removeprefix(offline.url)
        private = ["/", "/sign-in/", invitation, "/api/v1/studies/", "/health/", "/api/v1/schema/"]
        for path in *private, "/static/%2e%2e/sign-in/", "/s/pilot/%2e%2e/%2e%2e/sign-in/":
            assert far.get(path).status_code == 404, path
    link = "from common.public_address import *; print(annotators_url())"
    assert offline.python(link).strip() == "https://four-odd-words.trycloudflare.com"
    children = psutil.Process(offline.process.pid).children(recursive=True)
    offline.stop()
    assert not psutil.wait_procs(children, timeout=30)[1]
    assert offline.python(link).strip() == ""


def test_an_address_that_cannot_be_had_stops_the_start_with_its_cause(offline, tmp_path):
    with_stand_in(offline, tmp_path, fails=True)
    done = offline.attempt("serve", "--no-demo", "--tunnel", "--port", offline.port)
    assert done.returncode == 1 and "failed to request quick Tunnel" in done.stderr
    assert "api.trycloudflare.com/s/" not in done.stdout
    done = offline.attempt("serve", "--domain", "lab.example.org { respond }")
    assert done.stderr.startswith("phraselab: --domain takes a name")
