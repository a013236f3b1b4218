"""Every URL, as each kind of person who should not be able to read or change a lab's work."""

import re

import pytest
from django.apps import apps
from django.test import Client

from accounts.invitations import invite
from accounts.models import Role
from accounts.tokens import issue_token
from corpora.ingesting import add_from_paths
from corpora.spaces.computing import ensure_space
from experiments.lifecycle.studies import create_study
from harness.routes import routes
from jobs.calls import Call
from jobs.queue import enqueue
from jobs.run import Run
from modeling.refitting import current_result
from tests.jobs.functions import nothing
from tests.support.simulated import designed_study, simulated_study

pytestmark = pytest.mark.django_db

PRIVATE, PLATFORM_ID = "Confidential", "PROLIFIC-ID-123"
METHODS = ("get", "post", "put", "patch", "delete")
FOR_ANNOTATORS = re.compile(r"s/|api/v1/(answers|trial|finish|withdraw|erase|studies/.*/join)/")
FOR_ANYONE = re.compile(
    r"sign-in/|health/|api/v1/schema/|invitations/|password/(forgotten|sent|<uidb64>)"
)
# They concern only the person asking, so any account may use them.
FOR_ANY_ACCOUNT = {
    *("", "corpora/", "corpora/new/", "new-study/", "jobs/", "account/", "password/", "sign-out/"),
    *(
        "charts/file/",
        "charts/vega.js",
        "readiness/",
        "api/",
        "api/v1/restore/",
        "restore/",
        "account/prolific/",
    ),
    *(f"api/v1/{name}/" for name in ("studies", "corpora", "jobs", "tokens")),
}
# Forms that would be acted on, were the person allowed.
TEMPTING = {
    **{"state": "closed", "title": "Mine", "role": "3", "excluded": "yes", "reason": "None"},
    **{"confirm": "study", "remove": "1", "count": "5", "action": "strike", "active": "no"},
}


def everything_stored(home):
    skipped = ("sessions", "axes")
    models = [model for model in apps.get_models() if model._meta.app_label not in skipped]
    files = {p for p in home.rglob("*") if p.is_file() and p.relative_to(home).parts[0] != "run"}
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}, files


@pytest.fixture
def lab(researcher, tmp_path, corpus_text):
    """A study and a corpus, and a real value for each kind of URL parameter."""
    (text := tmp_path / "small.txt").write_text(corpus_text.read_text()[:300_000])
    corpus = add_from_paths(Run(), name="corpus", paths=[text], owner=researcher)
    ensure_space(Run(), corpus)
    study, _ = simulated_study(owner=researcher, title=PRIVATE)
    person = study.annotators.first()
    study.annotators.filter(pk=person.pk).update(platform="prolific", platform_id=PLATFORM_ID)
    invite(by=researcher, team=study.team)
    values = {
        **{"slug": study.slug, "name": corpus.name, "team_id": study.team_id},
        "annotator_id": person.pk,
        "item_id": study.items.first().pk,
        "phrase_id": study.stimuli.first().pk,
        "result_id": current_result(Run(), study).pk,
        "job_id": enqueue(Call(nothing), title=PRIVATE, team=study.team, user=researcher).pk,
        "user_id": researcher.pk,
        "token_id": issue_token(user=researcher, name=PRIVATE)[0].pk,
        "invitation_id": study.team.invitations.get().pk,
    }
    return study, corpus, person, values


def walk(client, values, methods=METHODS, within=""):
    for route in routes():
        if within in route and not FOR_ANNOTATORS.match(route) and route != "sign-out/":
            url = "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda m: str(values.get(m[1], "1")), route)
            for method in methods:
                form = TEMPTING if method == "post" and route not in FOR_ANY_ACCOUNT else ""
                response = getattr(client, method)(url, form or None)
                yield route, method, response, response.getvalue().decode(errors="replace")


def refused(response):
    to_sign_in = response.get("Location", "").startswith("/sign-in/")
    return response.status_code in (401, 403, 404, 405) or to_sign_in


def test_nobody_reads_or_changes_what_is_not_theirs(lab, settings, django_user_model, subtests):
    study, corpus, annotator, values = lab
    visitors = {
        "stranger": Client(),
        "annotator": Client(headers={"Authorization": f"Bearer {annotator.token}"}),
        "outsider": Client(),
        "viewer": Client(),
    }
    for name in ("outsider", "viewer"):
        user = django_user_model.objects.create_user(name)
        visitors[name].force_login(user, "django.contrib.auth.backends.ModelBackend")
    for team in (study.team, corpus.team):
        team.memberships.create(user=user, role=Role.VIEWER)
    never_shown = [PLATFORM_ID, annotator.token, study.protocol.completed_code]
    before = everything_stored(settings.PHRASELAB_HOME)

    for name, client in visitors.items():
        faults, read = [], 0
        for route, method, response, body in walk(client, values):
            allowed = FOR_ANYONE.match(route) or (
                name in ("outsider", "viewer") and route in FOR_ANY_ACCOUNT
            )
            secrets = never_shown if name == "viewer" else [*never_shown, PRIVATE, "onion"]
            if any(secret in body for secret in secrets):
                faults.append((route, method, "leak"))
            elif not (allowed or refused(response) or name == "viewer"):
                faults.append((route, method, response.status_code))
            read += method == "get" and response.status_code == 200
        with subtests.test(name):
            assert faults == []
            assert everything_stored(settings.PHRASELAB_HOME) == before
    assert read > 60  # the viewer did get to see the study, so these were real addresses


def test_every_page_opens_for_its_owner_at_every_stage(lab, signed_in, researcher):
    values = lab[-1]
    studies = [lab[0], simulated_study("rank-two", slug="ranked", owner=researcher)[0]]
    for task in ("forced-choice", "rank-two"):
        studies.append(create_study(slug=f"empty-{task}", task=task, owner=researcher))
        studies.append(designed_study(task, slug=f"designed-{task}", owner=researcher))
    everywhere = [response.status_code for _, _, response, _ in walk(signed_in, values, ["get"])]
    assert max(everywhere) < 500
    assert everywhere.count(200) > 70
    for study in studies:
        current_result(Run(), study)
        pages = walk(signed_in, values | {"slug": study.slug}, ["get"], within=":slug>")
        statuses = [response.status_code for _, _, response, _ in pages]
        assert max(statuses) < 500
        assert statuses.count(200) > 40
