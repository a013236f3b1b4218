"""Withdrawal and erasure: a person's two ways of having their answers deleted."""

from typing import Any

from accounts.teams import log_change
from experiments.models import Study
from judgments.assignment import catching_up, leases
from judgments.assignment.sql import Sql, in_transaction
from judgments.assignment.state import AnnotatorState
from judgments.fingerprints import fingerprinter
from judgments.models import Annotator, ErasedFingerprint, Status, Submission
from judgments.pay.submissions import abandon_visit

ERASED_IN_LOG = "Erased annotator "


def withdraw(state: AnnotatorState) -> None:
    """Delete a person's details, and begin on their answers. What is needed to pay them stays."""
    person = state.person
    if person.status != Status.WITHDRAWN:
        _begin_deleting(state)
        if not person.preview:
            team = Study.objects.get(pk=person.study_id).team
            log_change(team, None, f"Annotator {person.pseudonym} withdrew their answers")


def _begin_deleting(state: AnnotatorState) -> None:
    person = state.person
    leases.release(state)
    Annotator.objects.filter(pk=person.id).update(details={})
    person.status, person.flags, state.hand, state.training = Status.WITHDRAWN, [], [], {}
    catching_up.step(state)


def erase(*, annotator: Annotator, user: Any = None) -> None:
    """Delete a person and everything they gave, for good.

    What their visits cost stays in the ledger, under no name, and their fingerprint keeps them
    from coming in again.
    """
    study = annotator.study
    fingerprint = fingerprinter(study)
    names = filter(None, (annotator.pseudonym, annotator.platform_id))
    prints = {*map(fingerprint, names), annotator.fingerprint} - {""}

    def begin(sql: Sql) -> None:
        if state := AnnotatorState.by_id(sql, annotator.pk):
            if annotator.submissions.exists():
                abandon_visit(state)
            _begin_deleting(state)
            state.save()

    def end(sql: Sql) -> None:
        if not (state := AnnotatorState.by_id(sql, annotator.pk)):
            return
        forfeited = state.person.excluded and not study.protocol.pay_excluded
        Submission.objects.filter(annotator=annotator).update(session="", forfeited=forfeited)
        Annotator.objects.filter(pk=annotator.pk).delete()
        if not annotator.preview:
            erased = [ErasedFingerprint(study=study, fingerprint=each) for each in prints]
            ErasedFingerprint.objects.bulk_create(erased, ignore_conflicts=True)
            log_change(study.team, user, f"{ERASED_IN_LOG}{annotator.pseudonym}")
            study.touch()

    in_transaction(begin)
    catching_up.catch_up(annotator.pk)
    in_transaction(end)
