"""schemathesis sends generated requests to a real server, as a signed-in administrator."""

import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest

SET_UP = """
from django.contrib.auth.models import User
from accounts.tokens import issue_token
from jobs.run import Run
from modeling.refitting import current_result
from tests.support.simulated import designed_study, simulated_study
user = User.objects.create_superuser("researcher")
current_result(Run(), simulated_study(slug="pairs", owner=user)[0])
team = designed_study("rank-two", slug="sentences", owner=user).team
team.memberships.create(user=User.objects.create_user("colleague"), role=1)
print(issue_token(user=user, name="Test")[1])
"""
CHECKS = "not_a_server_error," + ",".join(
    f"{part}_conformance" for part in ("status_code", "content_type", "response_schema")
)
CONFIGURATION = """
[dictionaries.studies]
values = ["pairs", "sentences"]
[parameters]
"path.slug" = { dictionary = "studies", probability = 0.9 }
"path.name" = "speeches"
"path.team_id" = 2
"path.user_id" = 2  # a reset of the caller would end its token
"path.token_id" = 99  # not the token that these requests use
"""


@contextmanager
def plans_cancelled(url, header):
    """Generated requests ask for plans that would keep every core busy, and nobody reads them."""
    ended = threading.Event()

    def cancel():
        with httpx.Client(base_url=f"{url}/api/v1/", headers={"Authorization": header}) as api:
            while not ended.wait(0.5):
                for job in api.get("jobs/", timeout=60).json()["results"]:
                    if job["title"].startswith("Planning") and not job["finished_at"]:
                        api.post(f"jobs/{job['id']}/cancel/", timeout=60)

    (thread := threading.Thread(target=cancel)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def test_the_description_is_valid_and_has_no_gaps(offline):
    done = offline.attempt("spectacular", "--validate", "--fail-on-warn")
    assert done.returncode == 0, done.stderr


@pytest.mark.long
def test_no_request_gives_a_server_error_or_an_undescribed_reply(offline, corpus_text, tmp_path):
    (text := tmp_path / "small.txt").write_text(corpus_text.read_text()[:300_000])
    offline.run("corpus", "add", "speeches", text)
    offline.run("space", "build", "speeches")
    header = f"Bearer {offline.python(SET_UP).strip()}"
    offline.start()
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{offline.url}/api/v1/schema/"),
        *("--header", f"Authorization: {header}", "--checks", CHECKS, "--seed", "1"),
        *("--phases", "coverage,fuzzing", "--max-examples", "10", "--generation-database", "none"),
        *("--suppress-health-check", "all", "--request-timeout", "120", "--no-color"),
    ]
    # Deleting comes last, so that the other requests find something to work on.
    for selection in ("--exclude-method", "--include-method"):
        with plans_cancelled(offline.url, header):
            done = subprocess.run(
                [*command, selection, "DELETE"], cwd=tmp_path, capture_output=True, text=True
            )
        assert done.returncode == 0, (
            done.stdout[-12_000:] + done.stderr + offline.log.read_text()[-8000:]
        )
    assert httpx.get(f"{offline.url}/api/v1/studies/", headers={"Authorization": header}).is_success
