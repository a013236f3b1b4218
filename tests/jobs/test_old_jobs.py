"""What a job's page says when somebody comes back to it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Role, Team
from jobs.models import Job


@pytest.fixture
def ended(researcher):
    team = Team.objects.create()
    team.memberships.create(user=researcher, role=Role.OWNER)

    def job(state, ago=0, **fields):
        when = timezone.now() - timedelta(hours=ago)
        shared = {"title": "Generating", "key": "design", "team": team, "user": researcher}
        return Job.objects.create(state=state, finished_at=when, **shared | fields)

    return job


def test_an_old_jobs_link_shows_its_own_outcome(signed_in, ended):
    old = ended("done", result={"url": "/?done", "summary": "Made 40."})
    ended("done", user=None, key="refit")
    assert signed_in.get(old.get_absolute_url()).url == "/?done"
    new = ended("done", result={"url": "/?done", "summary": "Made 99."})
    page = signed_in.get(old.get_absolute_url()).text
    assert "Made 40." in page and "Made 99." not in page and "Other jobs have run since" in page
    assert signed_in.get(new.get_absolute_url()).url == "/?done"


def test_a_failure_is_marked_once_it_is_old_or_made_good(signed_in, ended):
    def page(job):
        return signed_in.get(job.get_absolute_url()).text

    old, fresh = ended("failed", ago=30), ended("failed")
    assert 'role="alert"' in page(fresh) and "That was on" not in page(fresh)
    assert 'role="alert"' not in page(old) and "That was on" in page(old)
    ended("done", title="Something else")
    assert "A later try" not in page(fresh)
    ended("done")
    assert "A later try went well" in page(fresh) and "A later try" in signed_in.get("/jobs/").text
