"""Jobs on real Celery workers, through whichever broker the environment names."""

from pathlib import Path

import pytest

from harness.servers import wait_for


@pytest.fixture
def lab(offline):
    offline.env |= {"PHRASELAB_JOB_SILENCE": "6", "PYTHONPATH": str(Path(__file__).parents[2])}
    offline.run("study", "list")  # makes the database
    return offline


def enqueue(lab, function, **arguments):
    code = f"queued({function!r}, **{arguments!r}).pk"
    return int(lab.python(f"from tests.jobs.functions import queued; print({code})"))


def ask(lab, job, expression):
    code = f"from jobs.queue import *; job = Job.objects.get(pk={job}); print({expression})"
    return lab.python(code).strip()


@pytest.mark.cold
def test_jobs_wait_for_workers_spread_survive_a_kill_and_cancel(lab, tmp_path):
    (tmp_path / "met").mkdir()
    spread = enqueue(lab, "meeting", folder=str(tmp_path / "met"))
    lab.start()
    wait_for(lambda: ask(lab, spread, "job.state") == "done")
    assert ask(lab, spread, "job.result") == "{'pieces': [0, 1, 2, 3]}"

    killed = enqueue(lab, "until_released", marker=str(tmp_path / "go"))
    wait_for(lambda: ask(lab, killed, "job.progress") == "0.5")
    lab.kill("worker")
    (tmp_path / "go").touch()
    wait_for(lambda: ask(lab, killed, "job.state") == "done")
    assert int(ask(lab, killed, "job.attempts")) >= 2

    endless = enqueue(lab, "until_released", marker=str(tmp_path / "never"))
    wait_for(lambda: ask(lab, endless, "job.state") == "running")
    ask(lab, endless, "cancel(job)")
    wait_for(lambda: ask(lab, endless, "job.state") == "cancelled")
