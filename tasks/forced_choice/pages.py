"""The design pages of a forced-choice study."""

from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from common.forms import bound, cleaned
from common.listing import Listing
from experiments.access import study_view
from experiments.changes import Outcome, log_outcome
from experiments.design.sensitive import sensitive_words
from experiments.models import Study
from experiments.pages.design import generation_page, materials_listed
from experiments.pages.forms import WordsForm
from experiments.pages.replies import (
    attempt,
    only_for,
    render_design,
    review_ticked,
)
from experiments.pages.studies import form_page
from jobs.models import Job
from tasks.forced_choice.apps import KEY
from tasks.forced_choice.forms import GeneratePhrasesForm, WordListsForm
from tasks.forced_choice.models import Word
from tasks.forced_choice.phrases import requests, words
from tasks.forced_choice.phrases.balance import balance_of, needs_pairing
from tasks.forced_choice.phrases.predictors import own_predictors
from tasks.forced_choice.phrases.scores import item_list  # noqa: F401 (the Items tab asks for it)
from tasks.forced_choice.phrases.stimuli import phrases_of


def design(request: HttpRequest, study: Study) -> HttpResponse:
    """The phrases to review, and what the stored pairs make of them."""
    rows = phrases_of(study)
    if not rows.exists():
        return render_design(request, study, "phrases_empty")
    sorts = {"phrase": "text", "expected": "expected_count"}
    balance = balance_of(study)
    return render_design(
        request,
        study,
        "phrases",
        **materials_listed(request, study, sorts=sorts, per_page=120),
        struck=rows.filter(struck=True).count(),
        balance=balance,
        outdated=needs_pairing(study, balance),
        wanted=balance.pairs * study.overlap,
        generated=study.provenance.get("generated"),
        own_predictors=own_predictors(study),
    )


def generate(request: HttpRequest, study: Study) -> HttpResponse:
    """The page that draws phrases from the study's corpus."""
    size = study.provenance.get("planned_size", 25_000)
    initial = {"count": size, **_last_run(study), "seed": study.seed}
    form = bound(GeneratePhrasesForm, request, user=request.user, study=study, initial=initial)
    replaces = study.stimuli.filter(struck=False).exists()
    return generation_page(request, study, form, requests.generate_phrases, replaces=replaces)


@study_view()
@form_page
def word_lists(request: HttpRequest, study: Study) -> HttpResponse:
    """The page of the adjectives and nouns from which phrases are drawn."""
    only_for(study, KEY)

    def start() -> Job:
        return requests.list_words(
            study=study, user=request.user, **cleaned(WordListsForm, request)
        )

    if request.method == "POST":
        return attempt(request, study, "study-words", start)
    role = Word.Role.NOUN if request.GET.get("role") == Word.Role.NOUN else Word.Role.ADJECTIVE
    rows = study.words.filter(role=role).order_by("-frequency", "pk")
    return render_design(
        request,
        study,
        "words",
        listing=Listing(request, rows, search=["text"], per_page=240),
        role=role,
        counts=dict(study.words.values_list("role").annotate(Count("pk"))),
        form=WordListsForm(initial=_last_run(study)),
    )


@study_view()
@require_POST
def strike_words(request: HttpRequest, study: Study) -> HttpResponse:
    """Strike out or restore the ticked words."""
    return review_ticked(request, study, "study-words", words.review_words)


@study_view()
@form_page
def sensitive(request: HttpRequest, study: Study) -> HttpResponse:
    """The page that edits the list of sensitive words."""
    only_for(study, KEY)

    def change() -> Outcome:
        listed = None if "reset" in request.POST else [cleaned(WordsForm, request)["words"]]
        return log_outcome(
            study, request.user, words.set_sensitive_words(study=study, words=listed)
        )

    if request.method == "POST":
        return attempt(request, study, "study-sensitive", change)
    listed = sensitive_words(study)
    form = WordsForm(initial={"words": ", ".join(listed)})
    return render_design(request, study, "sensitive", form=form, words=listed)


def _last_run(study: Study) -> dict[str, Any]:
    generated = study.provenance.get("generated", {})
    return {
        key: generated[key] for key in ("count", "adjectives", "nouns", "veto") if key in generated
    }
