from datetime import timedelta
from unittest.mock import patch

import pytest
from django.utils import timezone

from accounts.models import Team
from jobs import queue, sweep
from jobs.calls import Call
from jobs.models import Job
from jobs.perform import perform
from tests.jobs import functions

pytestmark = pytest.mark.django_db


def squares(numbers, **options):
    return queue.enqueue(Call(functions.squares, numbers=numbers), title="Sum", **options)


def fall_silent():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(hours=1))
    with patch.object(sweep, "LAST_CHANCE_SECONDS", 0):
        sweep.requeue_silent()


def test_pieces_come_back_in_order_with_one_worker(run_jobs):
    squares([3, 1, 2])
    [job] = run_jobs()
    assert (job.state, job.result) == ("done", {"squares": [9, 1, 4]})
    assert Job.objects.count() == 1


def test_a_failed_piece_fails_its_job_in_its_own_words(run_jobs):
    squares([3, -1, 2])
    [job] = run_jobs()
    assert (job.state, job.error) == ("failed", "-1 is negative.")


def test_a_fault_is_undone_and_shows_no_internals(run_jobs, tmp_path):
    arguments = {"marker": str(tmp_path / "undone")}
    queue.enqueue(Call(functions.broken, **arguments), title="", undo=functions.leave_marker)
    [job] = run_jobs()
    assert job.state == "failed"
    assert "fault of its own" in job.error
    assert "secret" not in job.error
    assert (tmp_path / "undone").exists()


def test_one_live_job_for_each_key(run_jobs):
    first = squares([1], key="same")
    assert squares([2], key="same") == first
    run_jobs()
    assert squares([2], key="same") != first


def test_cancelling_a_queued_job_still_undoes_it(run_jobs, tmp_path):
    arguments = {"marker": str(tmp_path / "undone")}
    queue.cancel(
        queue.enqueue(Call(functions.broken, **arguments), title="", undo=functions.leave_marker)
    )
    assert [job.state for job in run_jobs()] == ["cancelled"]
    assert (tmp_path / "undone").exists()


def test_a_worker_that_lost_its_job_cannot_end_it():
    squares([2])
    stale = queue.claim_next()
    fall_silent()
    fresh = queue.claim_next()
    assert not queue.finish(stale, Job.State.FAILED)
    perform(fresh, beat=False)
    assert Job.objects.get().result == {"squares": [4]}


def test_a_job_that_keeps_killing_its_worker_is_given_up():
    squares([2])
    while queue.claim_next():
        fall_silent()
    assert "stopped 5 times" in Job.objects.get().error


def test_the_page_says_when_no_worker_is_running(signed_in, researcher):
    job = squares([2], user=researcher)
    assert "No worker is running" in signed_in.get(job.get_absolute_url()).text
    signed_in.post(f"/jobs/{job.pk}/cancel/")
    assert signed_in.get(f"/api/v1/jobs/{job.pk}/").json()["state"] == "cancelled"


def publishing(marker, meanwhile, **options):
    arguments = {"marker": str(marker), "meanwhile": meanwhile}
    return queue.enqueue(
        Call(functions.publish, **arguments), title="Save", undo=functions.leave_marker, **options
    )


@pytest.mark.parametrize(
    ("meanwhile", "state", "saved", "words"),
    [
        ("cancel before", "cancelled", False, "was not saved"),
        ("fault within", "failed", False, "was not saved"),
        ("cancel after", "done", True, "is done"),
        ("fault after", "failed", True, "had already been saved"),
    ],
)
def test_a_job_ends_on_one_side_of_its_commit_point(
    signed_in, researcher, run_jobs, tmp_path, meanwhile, state, saved, words
):
    job = publishing(tmp_path / "undone", meanwhile, user=researcher)
    run_jobs()
    assert Team.objects.count() == saved
    assert (tmp_path / "undone").exists() != saved
    told = signed_in.get(f"/api/v1/jobs/{job.pk}/").json()
    assert (told["state"], told["committed"]) == (state, saved)
    page = signed_in.get(job.get_absolute_url()).text
    assert words in page
    assert "goes on" not in page


def test_an_attempt_after_the_commit_point_only_finishes(signed_in, researcher, run_jobs, tmp_path):
    job = publishing(tmp_path / "undone", "death after", user=researcher)
    with pytest.raises(SystemExit):
        run_jobs()
    fall_silent()
    assert "Too late to cancel" in signed_in.post(f"/jobs/{job.pk}/cancel/", follow=True).text
    [job] = run_jobs()
    assert (job.state, job.result) == ("done", {"team": Team.objects.get().pk})


def test_a_worker_that_lost_its_job_cannot_publish(tmp_path):
    publishing(tmp_path / "undone", "")
    stale = queue.claim_next()
    fall_silent()
    perform(stale, beat=False)
    assert (Team.objects.count(), Job.objects.get().state) == (0, "queued")
