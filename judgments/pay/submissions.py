"""Beginning and ending a person's visits, and booking what they earn in them.

Everything here runs under the lock on the person. Storing an answer only counts it on their own
row; that count becomes an `Earning` when the rate changes or the visit ends.
"""

from decimal import Decimal

from django.utils import timezone

from experiments.models import Study
from experiments.platforms import in_cents
from experiments.protocol import Platform, Protocol
from judgments.assignment import leases
from judgments.assignment.state import AnnotatorState
from judgments.models import Payment, Status, Submission


def new_submission(study: Study, platform: str, session: str, status: str) -> Submission:
    """An unsaved visit on today's terms. Only a recruitment service pays a reward."""
    covers = 0 if platform == Platform.OPEN else study.protocol.session_length or 0
    return Submission(
        study=study,
        platform=platform,
        session=session,
        status=status,
        ended_at=None if status == Status.WORKING else timezone.now(),
        covers=covers,
        reward=in_cents(covers * study.pay_per_answer),
    )


def latest_submission(state: AnnotatorState) -> Submission:
    """The visit that the person is in, or ended last. Imported people get one when they need it."""
    who = {"annotator_id": state.person.id, "study_id": state.person.study_id}
    return Submission.objects.filter(**who).last() or Submission.objects.create(**who)


def earn(state: AnnotatorState) -> None:
    """Credit one answer at today's rate."""
    person = state.person
    if person.unbooked_rate != state.rules.pay_per_answer:
        book(state)
        person.unbooked_rate = state.rules.pay_per_answer
    person.unbooked += 1


def book(state: AnnotatorState) -> None:
    """Write the person's latest answers into the ledger."""
    person = state.person
    if person.unbooked:
        rate = Decimal(str(person.unbooked_rate))
        latest_submission(state).earnings.create(answers=person.unbooked, rate=rate)
        person.unbooked = 0


def end_visit(state: AnnotatorState) -> Submission:
    """Close the visit of someone who is being shown their exit, and decide on its reward.

    Only then do they get the code. Someone who is excluded while away never sees it, and so is
    paid for an unfinished batch.
    """
    book(state)
    submission, status = latest_submission(state), state.person.status
    if submission.status != Status.WORKING:
        return submission
    if not state.session_answers:
        status = Status.FULL if status == Status.COMPLETED else status
    elif status == Status.COMPLETED:
        submission.rewarded = True
    elif status == Status.STOPPED:
        paying = Protocol.objects.filter(study=submission.study_id, pay_excluded=True)
        submission.rewarded |= paying.exists()
    _close(submission, status)
    return submission


def abandon_visit(state: AnnotatorState) -> None:
    """Close a visit that its person has left without a word. It can earn no reward after this."""
    book(state)
    if (submission := latest_submission(state)).status == Status.WORKING:
        _close(submission, Status.LEFT)


def _close(submission: Submission, status: str) -> None:
    submission.status, submission.ended_at = status, timezone.now()
    submission.save(update_fields=["status", "ended_at", "rewarded"])


def begin_next_visit(state: AnnotatorState, study: Study, platform: str, session: str) -> None:
    """Record a new session of the service. It is over at once unless more work is allowed."""
    person, allowed = state.person, may_work_again(state, study)
    abandon_visit(state)
    submission = new_submission(
        study, platform, session, Status.WORKING if allowed else Status.FULL
    )
    submission.annotator_id = person.id
    submission.number = latest_submission(state).number + 1
    submission.save()
    if allowed:
        person.status, person.session_start = Status.WORKING, person.answers
        person.session_length = study.protocol.session_length or 0
    elif state.working:
        leases.release(state)
        person.status = Status.LEFT


def may_work_again(state: AnnotatorState, study: Study) -> bool:
    """Whether a new session gives this person another batch."""
    person = state.person
    if person.excluded or person.answers >= state.rules.cap:
        return False
    if person.status == Status.COMPLETED:
        return bool(study.protocol.session_length)
    return person.status in (Status.WORKING, Status.LEFT, Status.FULL)


def resume_after_stop(state: AnnotatorState) -> None:
    """Let a reinstated person go on with their visit, unless its batch is already paid for."""
    submission = latest_submission(state)
    bonuses = submission.payments.filter(purpose=Payment.Purpose.BONUS, undone_at=None)
    settled = submission.covers and (submission.rewarded or bonuses.exists())
    if submission.status == Status.WORKING or (submission.status == Status.STOPPED and not settled):
        state.person.status = submission.status = Status.WORKING
        submission.ended_at = None
    else:
        state.person.status = Status.COMPLETED
    submission.save(update_fields=["status", "ended_at"])
