"""Approval and bonus lists. They hold platform ids, so viewers cannot see them."""

import csv
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.contrib import messages
from django.core import signing
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from accounts.models import Role
from common.listing import Listing
from common.phrasing import counted
from experiments.access import study_view
from experiments.models import Study
from judgments.models import Annotator, Submission
from judgments.monitor import tables
from judgments.pay import ledger
from judgments.pay.accounts import Statement, statement
from judgments.prolific.attempts import open_attempts, overdue_attempts
from judgments.prolific.models import listing_of
from phraselab.errors import InputError
from phraselab.tables.cells import as_text, escape

LEDGER_COLUMNS = (
    "annotator", "platform", "platform_id", "visit", "status", "answers", "given_code", "reward",
    "approved", "bonus", "bonus_paid", "bonus_due", "cost", "currency",
)  # fmt: skip


@study_view(Role.EDITOR)
def payments_page(request: Any, study: Study) -> HttpResponse:
    """What is due, the lists to paste into a service, and the record of what was paid."""
    if request.method == "POST":
        return _act(request, study)
    money = statement(study)
    accounts = {person.annotator_id: person for person in money.people}
    people = tables.annotators(study).filter(
        Exists(Submission.objects.filter(annotator=OuterRef("pk")))
    )
    listing = Listing(request, people, search=["pseudonym", "platform_id"])
    flagged = Annotator.objects.enrolled(study).filter(tables.GROUPS["flagged"])
    approvals, bonuses = money.approval_lines(), money.bonus_lines()
    # The forms carry the lists as shown, so that what is earned before the click stays due.
    owed = {visit.id: str(visit.bonus) for visit in money.visits if visit.due}
    approved = [visit.id for visit in money.to_approve]
    context = {
        "study": study,
        "money": money,
        "listing": listing,
        "rows": [(person, accounts[person.pk]) for person in listing.page if person.pk in accounts],
        "approvals": approvals,
        "bonuses": bonuses,
        "unlisted": sum(visit.due for visit in money.visits if not visit.platform_id),
        "flagged": len(
            {*flagged.values_list("pk", flat=True)} & {v.annotator_id for v in money.to_approve}
        ),
        "unpriced": money.rates.get(Decimal(0), 0),
        "prolific": listing_of(study),
        "arriving": open_attempts(study).count(),
        "overdue": overdue_attempts(study).count(),
        "history": ledger.payment_history(study),
        "shown_approvals": _signed(study, "approvals.txt", approvals, approved=approved),
        "shown_bonuses": _signed(study, "bonuses.csv", bonuses, bonuses=owed),
    }
    return render(request, "monitor/payments.html", context)


def _signed(study: Study, name: str, lines: str, **listed: Any) -> str:
    shown = {"name": name, "lines": lines, **listed}
    return signing.dumps(shown, salt=f"payments:{study.pk}", compress=True)


def _act(request: Any, study: Study) -> HttpResponse:
    form, user = request.POST, request.user
    if "price" in form:
        ledger.price_unpriced(study=study, user=user)
        messages.success(request, "Those answers now have today's rate.")
    elif "undo" in form:
        try:
            paid_at = datetime.fromisoformat(form["undo"])
        except ValueError:
            raise InputError("That is not the time of a payment. Reload the page.") from None
        ledger.undo_payments(study=study, paid_at=paid_at, user=user)
        messages.success(request, "Undone. Those amounts are due again.")
    else:
        try:
            shown = signing.loads(form.get("shown", ""), salt=f"payments:{study.pk}")
        except signing.BadSignature:
            raise InputError("This list is out of date. Reload the page.") from None
        if "download" in form:
            return _file(study, shown["name"], shown["lines"])
        bonuses = {int(pk): Decimal(total) for pk, total in shown.get("bonuses", {}).items()}
        approved = shown.get("approved", ())
        if new := ledger.record_payments(
            study=study, bonuses=bonuses, approved=approved, user=user
        ):
            messages.success(request, f"Recorded {counted(new, 'payment')}.")
        else:
            messages.info(request, "That list was already recorded, so nothing has changed.")
    return redirect("study-payments", study.slug)


def _file(study: Study, name: str, content: str = "") -> HttpResponse:
    kind = "text/csv" if name.endswith(".csv") else "text/plain"
    attachment = content_disposition_header(True, f"{study.slug}-{name}")
    headers = {"Content-Disposition": attachment, "Cache-Control": "no-store"}
    return HttpResponse(content, content_type=f"{kind}; charset=utf-8", headers=headers)


@require_GET
@study_view(Role.EDITOR)
def ledger_file(request: Any, study: Study) -> HttpResponse:
    """Every visit with its money, as a table to keep."""
    response = _file(study, "ledger.csv")
    rows = _ledger_rows(statement(study), study.currency)
    cells = ([escape(as_text(value)) for value in row] for row in rows)
    csv.writer(response).writerows([LEDGER_COLUMNS, *cells])
    return response


def _ledger_rows(money: Statement, currency: str) -> list[tuple]:
    return [
        (
            *(v.pseudonym, v.platform, v.platform_id, v.number, v.status, v.answers, v.rewarded),
            *(str(v.reward), v.approved, *map(str, (v.bonus, v.paid, v.due, v.cost)), currency),
        )
        for v in money.visits
    ]
