"""The settings under which a study's answers were given."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Case, Count, Value, When

from common.phrasing import counted, listed
from experiments.models import Study
from judgments.models import Annotator, Answer

UNKNOWN = "not recorded"


@dataclass
class Period:
    """One version of the settings, and what was collected here while it held."""

    since: datetime | None  # None: the time before the first record
    settings: dict[str, Any]
    answers: int = 0  # with gold
    annotators: int = 0  # who joined in this period, and have answers


class History:
    """A study's periods in order. Imported answers belong to none."""

    def __init__(self, study: Study) -> None:
        versions = list(study.settings_versions.all())
        self._starts = [version.since for version in versions]
        self.periods = [Period(None, {}), *(Period(v.since, v.values) for v in versions)]
        ends = (When(answered_at__lt=end, then=Value(n)) for n, end in enumerate(self._starts))
        answers = Answer.objects.filter(study=study, imported=None)
        numbered = answers.annotate(period=Case(*ends, default=Value(len(versions))))
        for number, count in numbered.values_list("period").annotate(Count("pk")):
            self.periods[number].answers = count
        people = Annotator.objects.enrolled(study).filter(imported=None, answers__gt=0)
        for joined_at in people.values_list("joined_at", flat=True):
            self.at(joined_at).annotators += 1

    def at(self, moment: datetime) -> Period:
        """The period that held at that moment."""
        return self.periods[bisect_right(self._starts, moment)]

    def tally(self, words: Callable[..., str], *names: str, per: str = "answer") -> Counter[str]:
        """The answers, or annotators, under each value of these settings, as `words` puts it."""
        found: Counter[str] = Counter()
        for period in self.periods:
            if count := period.answers if per == "answer" else period.annotators:
                known = period.settings.keys() >= set(names)
                found[words(*map(period.settings.get, names)) if known else UNKNOWN] += count
        return found

    def sentence(
        self, subject: str, words: Callable[..., str], *names: str, per: str = "answer"
    ) -> str:
        """What a setting was, and for how many if it changed.

        `words` gives "" for a setting that is off. One never known to be on gets no sentence.
        """
        found = self.tally(words, *names, per=per)
        if not found.keys() - {"", UNKNOWN}:
            return ""
        if len(found) == 1:
            return f"{subject} {next(iter(found))}."
        parts = [f"{value or 'none'} for {counted(count, per)}" for value, count in found.items()]
        return f"{subject} {listed(parts)}."
