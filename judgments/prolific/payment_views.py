"""The page that confirms approvals and bonuses through Prolific."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.models import Role
from common.phrasing import counted
from experiments.access import study_view
from experiments.changes import Outcome
from experiments.models import Study
from experiments.pages.replies import attempt
from experiments.platforms import in_cents
from judgments.models import Annotator
from judgments.prolific import paying
from judgments.prolific.connection import listing_for
from phraselab.errors import InputError

PAGE = "study-payments"
SHOWN_FOR = timedelta(hours=1)


def _signed(study: Study, **shown: Any) -> str:
    return signing.dumps(shown, salt=f"prolific:{study.pk}", compress=True)


def _shown(request: Any, study: Study) -> dict[str, Any]:
    """What the confirmation page listed."""
    try:
        signed = request.POST.get("shown", "")
        return signing.loads(signed, salt=f"prolific:{study.pk}", max_age=SHOWN_FOR)
    except signing.BadSignature:
        raise InputError(
            "That list is out of date, so nothing was paid. Review it again."
        ) from None


@study_view(Role.EDITOR)
@require_POST
def review_page(request: Any, study: Study) -> HttpResponse:
    """Show what would be approved and paid, with the totals."""
    try:
        due, quote = paying.review(study=study, user=request.user)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(PAGE, study.slug)
    listing = listing_for(study)
    flagged = set(Annotator.objects.enrolled(study).exclude(flags=[]).values_list("pk", flat=True))
    visits = [owed.visit for owed in due.approvals]
    clear = [visit.id for visit in visits if visit.annotator_id not in flagged]
    context = {
        "study": study,
        "listing": listing,
        "due": due,
        "quote": quote,
        "rewards": len(visits) * listing.reward,
        "rewards_cost": in_cents(len(visits) * listing.places_cost / listing.places),
        "flagged": [visit for visit in visits if visit.annotator_id in flagged],
        "all_approvals": _signed(study, approve=[visit.id for visit in visits]),
        "clear_approvals": clear and _signed(study, approve=clear),
    }
    if quote:
        amounts = {pk: str(amount) for pk, amount in quote.amounts.items()}
        context["bonuses"] = _signed(study, batch=quote.batch, of=amounts, total=str(quote.total))
    return render(request, "prolific/paying.html", context)


@study_view(Role.EDITOR)
@require_POST
def pay(request: Any, study: Study) -> HttpResponse:
    """Carry out what was confirmed."""
    who: dict[str, Any] = {"study": study, "user": request.user}

    def change() -> Outcome:
        if "release" in request.POST:
            return Outcome(f"{counted(paying.release_overdue(**who), 'payment')} due again.")
        shown = _shown(request, study)
        if "approve" in shown:
            count = counted(paying.approve(**who, submissions=set(shown["approve"])), "submission")
            return Outcome(f"Prolific is approving {count}. This page follows within minutes.")
        amounts = {int(pk): Decimal(amount) for pk, amount in shown["of"].items()}
        quote = paying.BonusQuote(shown["batch"], amounts, Decimal(shown["total"]))
        paying.pay_bonuses(**who, quote=quote)
        return Outcome(f"Prolific is paying {quote.amount} {study.currency} in bonuses.")

    return attempt(request, study, PAGE, change)
