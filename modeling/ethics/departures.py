"""Where a study has left its frozen documents, as the report and the Ethics page list it."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Sum

from common.phrasing import counted, listed
from experiments.models import State, Study
from judgments.erasure import ERASED_IN_LOG
from judgments.imported import Import
from judgments.models import Answer, Decision
from judgments.retention.period import day
from modeling.ethics.models import RegisteredFacts, Registration
from modeling.ethics.terms import Terms, label_of, present_terms, terms_of_settings
from modeling.methods.periods import History
from modeling.own_models.saving import SAVED_IN_LOG, saved_in_words
from modeling.presentation import ResultTable, Section

LONGEST_QUOTED = 400
_OF_THE_SETTINGS = ("setting", "option", "text")
_IF_ABSENT = {"text": "the built-in text", "block": "none", "model": "none", "analysis": "none"}


class Departure(NamedTuple):
    """One difference between a frozen document and what happened."""

    subject: str
    registered: str
    actual: str


class Conduct:
    """What has happened in a study, read once to be held against each of its documents."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def terms(self) -> Terms:
        return present_terms(self.study)

    @cached_property
    def history(self) -> History:
        return History(self.study)

    def departures(self, facts: RegisteredFacts) -> list[Departure]:
        """Every departure from a document with these facts."""
        return [
            *self._of_terms(facts),
            *self._models_tried(facts),
            *self._of_size(facts.judgments),
            *self._by_hand(facts.at),
        ]

    def _of_terms(self, facts: RegisteredFacts) -> Iterator[Departure]:
        """Also the settings that were changed and changed back, if anyone worked under them."""
        periods = [
            (terms_of_settings(period.settings), period.answers)
            for period in self.history.periods
            if period.since and period.since > facts.at and (period.answers or period.annotators)
        ]
        earlier = (key for terms, _ in periods for key in terms)
        for key in dict.fromkeys([*self.terms, *facts.terms, *earlier]):
            kind = key.partition(":")[0]
            absent = _IF_ABSENT.get(kind)
            registered, now = facts.terms.get(key, absent), self.terms.get(key, absent)
            if registered is None or now is None:  # only one of two releases has such a setting
                continue
            others: Counter[str] = Counter()
            for terms, answers in periods if kind in _OF_THE_SETTINGS else ():
                if (value := terms.get(key, absent)) not in (registered, None):
                    others[str(value)] += answers
            parts = [f"{_short(v)} for {counted(n, 'answer')}" for v, n in others.items()]
            if parts and now == registered:
                parts.append("then changed back")
            elif now != registered and list(others)[-1:] != [now]:
                parts.append(f"now {_short(now)}" if parts else _short(now))
            if parts:
                yield Departure(label_of(self.study, key), _short(registered), "; ".join(parts))

    def _models_tried(self, facts: RegisteredFacts) -> Iterator[Departure]:
        """A model that was saved and then dropped has still been looked at."""
        log = self.study.team.changes.filter(text__startswith=SAVED_IN_LOG, at__gt=facts.at)
        standing = {saved_in_words(model) for model in self.study.own_models.defer("fitted")}
        for text in dict.fromkeys(log.order_by("pk").values_list("text", flat=True)):
            if text not in standing:
                tried = _short(text.removeprefix(SAVED_IN_LOG))
                yield Departure("A model that was saved, then changed or deleted", "none", tried)

    def _of_size(self, planned: int) -> Iterator[Departure]:
        reached = Answer.objects.counted(self.study).count()
        if reached > planned or (reached < planned and self.study.state == State.CLOSED):
            sizes = counted(planned, "judgment"), counted(reached, "judgment")
            yield Departure("Sample size", *sizes)

    def _by_hand(self, since: datetime) -> Iterator[Departure]:
        """Reasons are not quoted, since they could name someone. The study's log has them."""
        decisions = Decision.objects.filter(
            annotator__study=self.study, made_by=Decision.Maker.RESEARCHER, decided_at__gt=since
        ).filter(annotator__preview=False)
        log = self.study.team.changes.filter(at__gt=since)
        counts = {
            "Excluded by hand": decisions.filter(excluded=True).values("annotator").distinct(),
            "Reinstated by hand": decisions.filter(excluded=False).values("annotator").distinct(),
            "Erased by a researcher": log.filter(text__startswith=ERASED_IN_LOG).exclude(author=""),
        }
        for subject, people in counts.items():
            if count := people.count():
                yield Departure(subject, "nobody", counted(count, "annotator"))
        imports = self.study.imports.filter(model="")
        changes = {
            "Answers imported": imports.filter(created_at__gt=since, state=Import.State.IMPORTED),
            "Imported answers removed": imports.filter(undone_at__gt=since),
        }
        for subject, files in changes.items():
            if count := files.aggregate(all=Sum("answers", default=0))["all"]:
                yield Departure(subject, "none", counted(count, "answer"))


def _short(words: str) -> str:
    """A long text is named by its length, since its start may not show how it differs."""
    if len(words) <= LONGEST_QUOTED:
        return " ".join(words.split()) or "none"
    return f"a text of {len(words):,} characters"


def departure_section(conduct: Conduct, registration: Registration) -> Section:
    """The table of departures from one document."""
    name, found = str(registration).lower(), conduct.departures(registration.facts)
    name = f"the {name}" if registration.number == 1 else name
    rows = [list(departure) for departure in found]
    so_far = "" if conduct.study.state == State.CLOSED else " so far"
    return Section(
        key=f"departures-{registration.number}",
        title=f"Departures from {name}",
        note=cite(registration),
        findings=[] if found else [f"There are none{so_far}."],
        table=ResultTable(["What", "Registered", "What happened"], rows, 3) if found else None,
    )


def departure_sections(study: Study) -> list[Section]:
    """A table for the preregistration, and one for each amendment. None hides another's rows."""
    conduct = Conduct(study)
    return [departure_section(conduct, each) for each in study.registrations.all()]


def cite(registration: Registration) -> str:
    """A sentence on when a document was frozen, with its digest."""
    facts, name = registration.facts, str(registration)
    name = f"The {name.lower()}" if registration.number == 1 else name
    sentence = (
        f"{name} was frozen on {day(facts.at)} at {facts.at:%H:%M} UTC, {facts.timing} "
        f"(SHA-256 {registration.digest})."
    )
    return f"{sentence} Its reason was: “{facts.reason}”" if facts.reason else sentence


def describe_registrations(study: Study) -> list[str]:
    """The methods text's sentences on the frozen documents; none if there are none."""
    if not (registrations := list(study.registrations.all())):
        return []
    subjects = [each.subject for each in Conduct(study).departures(registrations[0].facts)]
    named = listed([subject[:1].lower() + subject[1:] for subject in dict.fromkeys(subjects)])
    found = f"We departed from the preregistration in these respects: {named}."
    none = "Phraselab found no departure from the preregistration."
    return [*map(cite, registrations), found if subjects else none]
