"""docker-compose.yml without Docker: its own commands and checks, against real servers."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import yaml

from harness.servers import wait_for

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
OURS = ["web", "worker", "scheduler"]


def default_of(value):
    return re.sub(r"\$\{\w+:-(.*?)\}", r"\1", value)


@pytest.fixture
def composed(offline):
    for name, value in SERVICES["web"]["environment"].items():
        if name.startswith("PHRASELAB_"):
            offline.env[name] = default_of(value)
    offline.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return offline


def test_every_service_has_a_health_check_and_its_volumes_exist():
    assert set(SERVICES) == {*OURS, "https", "postgres", "redis"}
    for name, service in SERVICES.items():
        assert service["healthcheck"]["test"]
        assert {mount.split(":")[0] for mount in service.get("volumes", [])} <= set(
            COMPOSE["volumes"]
        )
        public = [port for port in service.get("ports", []) if not port.startswith("127.0.0.1:")]
        assert public == (["80:80", "443:443"] if name == "https" else [])


def test_its_settings_pass_the_deployment_checks(composed):
    composed.env["PHRASELAB_URL"] = "https://lab.example.org"
    done = composed.attempt("check", "--deploy", "--fail-level", "WARNING")
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(not os.environ.get("REDIS_URL"), reason="Needs DATABASE_URL and REDIS_URL.")
def test_its_processes_become_healthy_and_run_a_job(composed):
    def here(words):
        local = {"8000": str(composed.port), "0.0.0.0": "127.0.0.1", "$$": "$"}
        return [re.sub("|".join(map(re.escape, local)), lambda m: local[m[0]], w) for w in words]

    def healthy(name):
        kind, *words = here(SERVICES[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(command, env=composed.env, capture_output=True).returncode == 0

    for name in OURS:
        process = subprocess.Popen(here(SERVICES[name]["command"]), env=composed.env)
        composed.cleanup.callback(process.wait)
        composed.cleanup.callback(process.terminate)
    wait_for(lambda: all(map(healthy, OURS)))

    assert httpx.get(f"{composed.url}/sign-in/").headers["Location"].startswith("https://")
    proxied = httpx.get(f"{composed.url}/sign-in/", headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in proxied.headers["Set-Cookie"]
    composed.python("from jobs.queue import *; enqueue(Call(bool), title='Test')")
    state = "from jobs.models import Job; print(Job.objects.get().state)"
    wait_for(lambda: composed.python(state).strip() == "done")
