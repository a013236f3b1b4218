"""The gold page: uploaded gold, proposals and their approval."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET, require_POST

from common.forms import cleaned
from common.listing import Listing
from experiments.access import study_view
from experiments.design.generation import propose_gold_for
from experiments.design.gold import gold_of, review_gold
from experiments.design.interface import design_of
from experiments.lifecycle.states import known_counts
from experiments.models import Study
from experiments.pages.forms import ProposeGoldForm
from experiments.pages.replies import attempt, render_design, review_ticked

PROPOSALS_SHOWN = 200


@study_view()
@require_GET
def gold(request: HttpRequest, study: Study) -> HttpResponse:
    """The page of the study's approved and proposed gold."""
    approved = study.gold.filter(approved=True)
    proposals = gold_of(study).filter(approved=False).order_by("pk")[:PROPOSALS_SHOWN]
    return render_design(
        request,
        study,
        "gold",
        listing=Listing(request, approved.order_by("pk"), search=["text", "source"], per_page=100),
        proposals=sorted(proposals, key=lambda each: each.label),
        labels=dict(approved.values_list("label").annotate(Count("pk"))),
        items=known_counts(study),
        form=ProposeGoldForm() if design_of(study.task).propose_gold else None,
        rows_template=study.task_app.templates("experiments/_gold_rows.html"),
    )


@study_view()
@require_POST
def propose(request: HttpRequest, study: Study) -> HttpResponse:
    """Start proposing gold."""
    return attempt(
        request,
        study,
        "study-gold",
        lambda: propose_gold_for(
            study=study, user=request.user, **cleaned(ProposeGoldForm, request)
        ),
    )


@study_view()
@require_POST
def review(request: HttpRequest, study: Study) -> HttpResponse:
    """Approve or remove the ticked gold."""
    return review_ticked(request, study, "study-gold", review_gold)
