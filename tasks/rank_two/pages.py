"""The design pages of a rank-two study."""

from collections import defaultdict

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from common.forms import bound, cleaned
from common.listing import Listing
from experiments.access import study_view
from experiments.changes import Outcome, log_outcome, real_items
from experiments.models import Study
from experiments.pages.design import generation_page, materials_listed
from experiments.pages.forms import WordsForm
from experiments.pages.replies import (
    attempt,
    only_for,
    render_design,
)
from experiments.pages.studies import form_page
from jobs.models import Job
from tasks.rank_two.apps import KEY
from tasks.rank_two.forms import GenerateSetsForm, ProposeRegisterForm
from tasks.rank_two.models import Candidate, register_of
from tasks.rank_two.sentences import requests
from tasks.rank_two.sentences.candidates import agreement_table, sources
from tasks.rank_two.sentences.own_methods import method_names


def design(request: HttpRequest, study: Study) -> HttpResponse:
    """The page of the study's candidate sets."""
    if not study.candidates.exists() and not real_items(study).exists():
        return render_design(request, study, "sets_empty", pool=study.sentences.count())
    listing = Listing(request, sources(study), search=["text"], per_page=20)
    options: dict[int, dict[int, list[Candidate]]] = defaultdict(dict)
    rows = Candidate.objects.filter(source__in=[source.pk for source in listing.page])
    for candidate in rows.select_related("sentence").order_by("pk"):
        options[candidate.source_id].setdefault(candidate.variant, []).append(candidate)
    count = real_items(study).count()
    return render_design(
        request,
        study,
        "sets",
        listing=listing,
        sets=[(source, each) for source in listing.page for each in options[source.pk].values()],
        count=count,
        wanted=count * study.overlap,
        pool=study.sentences.count(),
        struck=study.sentences.filter(struck=True).count(),
        agreement=agreement_table(study),
        generated=study.provenance.get("generated"),
        own_methods=method_names(study),
    )


def generate(request: HttpRequest, study: Study) -> HttpResponse:
    """The page that makes candidate sets from the corpus or from an uploaded pool."""
    last, pool = (
        study.provenance.get("generated", {}),
        study.sentences.filter(struck=False).exists(),
    )
    initial = {"size": study.provenance.get("planned_size", 1_000), "own_pool": pool}
    initial |= {key: last[key] for key in ("size", "keep", "own_pool") if key in last}
    form = bound(GenerateSetsForm, request, initial=initial | {"seed": study.seed})
    if not pool:
        del form.fields["own_pool"]
    replaces = study.candidates.exists()
    return generation_page(request, study, form, requests.generate_sets, replaces=replaces)


@study_view()
@require_GET
def pool(request: HttpRequest, study: Study) -> HttpResponse:
    """The page of the sentences from which candidates are chosen."""
    only_for(study, KEY)
    listed = materials_listed(request, study, per_page=100)
    return render_design(request, study, "pool", **listed, any=study.sentences.exists())


@study_view()
@form_page
def register(request: HttpRequest, study: Study) -> HttpResponse:
    """The page that edits or proposes the words by which the pool is chosen."""
    only_for(study, KEY)

    def change() -> Outcome | Job:
        if "propose" in request.POST:
            size = cleaned(ProposeRegisterForm, request)["size"]
            return requests.propose_register(study=study, user=request.user, size=size)
        outcome = requests.set_register(study=study, words=[cleaned(WordsForm, request)["words"]])
        return log_outcome(study, request.user, outcome)

    if request.method == "POST":
        return attempt(request, study, "study-register", change)
    form = WordsForm(initial={"words": ", ".join(register_of(study))})
    return render_design(request, study, "register", form=form, propose=ProposeRegisterForm())
