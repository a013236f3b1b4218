"""Approval and bonus lists. They hold platform ids, so viewers cannot see them."""

from typing import Any

from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.models import Role
from common.listing import Listing
from experiments.access import study_view
from experiments.models import Study
from judgments.monitor import tables
from judgments.payments import approval_lines, bonus_lines, mark_paid, payment_list
from phraselab.errors import InputError


@study_view(Role.EDITOR)
def payments_page(request: Any, study: Study) -> HttpResponse:
    if request.method == "POST":
        try:
            shown = dict(signing.loads(request.POST.get("shown", ""), salt="payments"))
        except signing.BadSignature:
            raise InputError("This list is out of date. Reload the page.") from None
        mark_paid(study=study, answers=shown, user=request.user)
        messages.success(request, "Marked as paid. The bonus list now holds only what is new.")
        return redirect("study-payments", study.slug)
    payments = payment_list(study)
    by_annotator = {payment.annotator_id: payment for payment in payments}
    people = tables.annotators(study).filter(pk__lte=max(by_annotator, default=0))
    listing = Listing(request, people, search=["pseudonym", "platform_id"])
    # The counts as listed, so that answers which arrive before the click stay due.
    due = [(payment.annotator_id, payment.answers) for payment in payments if payment.due]
    context = {
        "study": study,
        "listing": listing,
        "rows": [by_annotator[person.pk] for person in listing.page if person.pk in by_annotator],
        "approvals": approval_lines(payments),
        "bonuses": bonus_lines(payments),
        "due": sum(payment.due for payment in payments),
        "shown": signing.dumps(due, salt="payments", compress=True),
    }
    return render(request, "monitor/payments.html", context)
