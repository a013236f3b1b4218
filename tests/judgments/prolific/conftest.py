from decimal import Decimal

import pytest
from django.utils import timezone

from accounts.models import Role
from experiments.lifecycle.states import set_state
from experiments.models import Study
from judgments.pay.accounts import statement
from judgments.prolific import client, drafting
from judgments.prolific.models import ProlificStudy, listing_of
from judgments.prolific.polling import poll_due
from judgments.prolific.tokens import save_token
from tests.support.crowd import Person, open_study, set_to
from tests.support.prolific import TOKEN, MockProlific


@pytest.fixture
def prolific(settings, monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0)
    with MockProlific() as mock:
        settings.PROLIFIC_API = mock.url
        yield mock


@pytest.fixture
def impatient(monkeypatch):
    """For tests in which Prolific falls silent."""
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 1.5)


class ProlificLab:
    """A researcher's study of batches of five at 0.10 each: 0.50, or 0.67 with fees."""

    def __init__(self, prolific, user, slug="crowd", **more):
        self.prolific, self.user = prolific, user
        usual = {"pairs": 20, "rate": "0.10", "session_length": 5, "platform": "prolific"}
        study = open_study(slug, **usual | more)
        Study.objects.update(currency="GBP")
        study.team.memberships.create(user=user, role=Role.OWNER)
        self.pk = set_to(study, "draft").pk

    @property
    def study(self):
        return Study.objects.get(pk=self.pk)

    @property
    def who(self):
        return {"study": self.study, "user": self.user}

    @property
    def listing(self):
        return listing_of(self.study)

    @property
    def money(self):
        return statement(self.study)

    def draft(self, **changed):
        usual = {"workspace": "lab", "project": "project0", "link": "https://lab.test/s/crowd/"}
        usual |= {"name": "Phrases", "description": "Choose.", "minutes": 2, "places": 4}
        wanted = drafting.DraftRequest(devices=["desktop"], **usual | changed)
        return drafting.make_draft(**self.who, wanted=wanted)

    def publish(self, budget=None, **changed):
        cost = (self.listing or self.draft(**changed)).cost
        drafting.publish(**self.who, cost=cost, budget=Decimal(budget or cost))
        return self.poll()

    def poll(self):
        ProlificStudy.objects.update(next_poll=timezone.now())
        poll_due()
        assert self.listing.problem == ""
        return self

    def move(self, state):
        set_state(study=self.study, state=state)
        poll_due()
        return self.prolific.study["status"]

    def worker(self, name, answers=5, then="AWAITING REVIEW", **ending):
        entry = self.prolific.enter(name)
        person = Person(self.study, entry=entry)
        person.entry = entry
        person.work(answers)
        if then:
            self.prolific.end(entry, then, **ending)
        return person


@pytest.fixture
def new_lab(db, prolific, researcher):
    save_token(researcher, TOKEN)
    return lambda *slug, **more: ProlificLab(prolific, researcher, *slug, **more)


@pytest.fixture
def lab(new_lab):
    return new_lab()
