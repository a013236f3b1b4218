"""How a study of release 1, which kept only each person's counters, becomes a ledger.

Migration 0004 runs this on every study. One from an archive has no ids, sessions or users.
"""

import hmac
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal

from django.db.models import Max

from judgments.quality.sides import forgive_shared_sides

MOST_IN_HAND = 11
SLACK = timedelta(seconds=1)


def upgrade_study(apps, study_id, old):
    """`old` has, by annotator id, `paid_answers`, `withdrawn_answers` and `platform_session`."""

    def model(name):
        return apps.get_model("judgments", name)

    study = apps.get_model("experiments", "Study")._base_manager.get(pk=study_id)
    people = model("Annotator").objects.filter(study=study)
    people.filter(preview=True).update(details={})
    people.exclude(platform="").update(session_length=study.protocol.session_length or 0)
    people = list(people.filter(preview=False).order_by("pk"))
    stopped_by_rule = _name_decision_makers(model("Decision").objects, study)
    key = model("FingerprintKey").objects.get_or_create(study=study)[0].key.encode()
    books = {name: [] for name in ("Submission", "Earning", "Payment")}
    for person in people:
        if person.platform_id:
            person.fingerprint = hmac.digest(key, person.platform_id.encode(), "sha256").hex()
        if person.gold_seen >= 2 and not person.gold_right:
            person.flags.append("all_gold_wrong")
        if person.platform:  # imported people have none, and were paid elsewhere
            _check_times(model("Answer").objects.filter(annotator=person.pk), person)
            visits = _visits(study, person, old.get(person.pk, {}), person.pk in stopped_by_rule)
            _book(model, books, study, person, visits, old.get(person.pk, {}))
    changed = ["fingerprint", "flags", "impossible_times", "status"]
    model("Annotator").objects.bulk_update(people, changed, batch_size=200)
    for name, rows in books.items():
        model(name).objects.bulk_create(rows, batch_size=500)
    forgive_shared_sides(study, model("Annotator"))


def _name_decision_makers(decisions, study):
    """Only the reasons, which we wrote, tell them apart. Returns whom the rule ever stopped."""
    decisions = decisions.filter(annotator__study=study)
    from_file = decisions.filter(reason__startswith="Marked as excluded, rejected or tainted in ")
    from_file.update(made_by="file")
    worded = r"^[0-9]+ of [0-9]+ gold answers right(, once gold was retired)?$"
    by_rule = decisions.filter(user=None, reason__regex=worded)
    by_rule.update(made_by="rule")
    return set(by_rule.filter(excluded=True).values_list("annotator", flat=True))


def _check_times(answers, person):
    """Mark claims longer than the trial can have been in hand, if they outlast the whole visit."""
    last = answers.aggregate(last=Max("answered_at"))["last"]
    if not last or not timedelta(0) <= last - person.joined_at < _ms(person.total_ms):
        return
    arrivals, impossible = [person.joined_at] * MOST_IN_HAND, []
    timed = answers.exclude(answered_at=None).exclude(response_ms=None).order_by("pk")
    for pk, at, claimed in timed.values_list("pk", "answered_at", "response_ms"):
        if _ms(claimed) > at - arrivals[-MOST_IN_HAND] + SLACK:
            impossible.append(pk)
        arrivals.append(at)
    for start in range(0, len(impossible), 500):
        answers.filter(pk__in=impossible[start : start + 500]).update(impossible_time=True)
    person.impossible_times = len(impossible)
    if len(impossible) >= max(3, 0.2 * person.timed_answers):
        person.flags.append("impossible_times")


def _ms(count):
    return timedelta(milliseconds=count)


def _visits(study, person, old, stopped_by_rule):
    """Each visit's answers, status and whether it was given the code, oldest first."""
    length, total = study.protocol.session_length, person.answers + old.get("withdrawn_answers", 0)
    earlier = min(person.session_start, total)  # only a completed batch led to another
    size = length or earlier or 1
    visits = [(min(size, earlier - done), "completed", True) for done in range(0, earlier, size)]
    answers, status = total - earlier, person.status
    if status == "withdrawn":
        coded = bool(length) and answers >= length
    elif status == "stopped" or (stopped_by_rule and status != "completed" and not earlier):
        coded = study.protocol.pay_excluded
    else:
        coded = status == "completed"
    if status == "full" and earlier:
        person.status = "completed"
    return [*visits, (answers, status, coded and answers > 0)]


def _book(model, books, study, person, visits, old):
    """Answers are priced at today's rate, as release 1 did, and so is what was marked as paid."""

    def worth(answers):
        return (answers * study.pay_per_answer).quantize(Decimal("0.01"), ROUND_HALF_UP)

    length, unmatched = study.protocol.session_length or 0, old.get("paid_answers", 0)
    for number, (answers, status, rewarded) in enumerate(visits, 1):
        last = number == len(visits)
        covers = 0 if person.platform == "open" else length if last else length or answers
        submission = model("Submission")(
            study=study,
            annotator=person,
            number=number,
            platform=person.platform,
            session=old.get("platform_session", "") if last else "",
            status=status,
            started_at=person.joined_at,
            ended_at=None if status == "working" else person.last_seen_at,
            covers=covers,
            reward=worth(covers),
            rewarded=rewarded,
        )
        books["Submission"].append(submission)
        if answers:
            run = {"answers": answers, "rate": study.pay_per_answer}
            books["Earning"].append(model("Earning")(submission=submission, **run))
        paid = min(unmatched, answers)
        unmatched -= paid
        if amount := worth(paid):
            money = {"amount": amount, "currency": study.currency, "paid_at": None}
            books["Payment"].append(
                model("Payment")(submission=submission, purpose="bonus", **money)
            )
