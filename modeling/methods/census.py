"""Who gave a study's answers, and whose were left out. The export's provenance shares it."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count, Q, QuerySet, Sum

from experiments.models import Study
from judgments.models import Annotator, Answer, Decision, Status


@dataclass
class Census:
    """Judgments are answers to real items. All but the excluded and rejected are counted."""

    annotators: int  # with any answer
    judgments: int
    counted_annotators: int
    counted_judgments: int
    excluded_judgments: int  # by excluded people
    rejected_judgments: int  # single ones, marked so in an imported file
    imported_judgments: int
    imported_annotators: int
    screened_out: int
    failed_quiz: int
    withdrew: int
    exclusions: list[Decision] = field(repr=False)  # the one that stands, for each excluded person

    def excluded_by(self) -> Counter[str]:
        """The excluded people, by who decided."""
        return Counter(decision.made_by for decision in self.exclusions)


def answering(study: Study) -> QuerySet[Annotator]:
    """The people of whom the study holds any answer."""
    return Annotator.objects.enrolled(study).filter(answers__gt=0)


def take_census(study: Study) -> Census:
    """Count the study's annotators and answers, and those of them that are left out."""
    kept = Q(excluded=False, real_answers__gt=0)
    people = answering(study).aggregate(
        annotators=Count("pk"),
        counted_annotators=Count("pk", filter=kept),
        counted_judgments=Sum("real_answers", filter=kept, default=0),
        excluded_judgments=Sum("real_answers", filter=Q(excluded=True), default=0),
    )
    answers = Answer.objects if study.imports.exists() else Answer.objects.none()  # saves a scan
    imported = answers.filter(study=study, gold=False, imported__isnull=False).aggregate(
        imported_judgments=Count("pk"),
        rejected_judgments=Count("pk", filter=Q(rejected=True)),
        imported_annotators=Count("annotator", distinct=True),
    )
    exits = Annotator.objects.enrolled(study).aggregate(
        screened_out=Count("pk", filter=Q(status=Status.SCREENED_OUT, answers=0)),
        failed_quiz=Count("pk", filter=Q(status=Status.FAILED_QUIZ, answers=0)),
        withdrew=Count("pk", filter=Q(status=Status.WITHDRAWN)),
    )
    decisions = Decision.objects.filter(annotator__in=answering(study).filter(excluded=True))
    standing = {decision.annotator_id: decision for decision in decisions.order_by("pk")}
    given = people["counted_judgments"] + people["excluded_judgments"]
    return Census(
        judgments=given + imported["rejected_judgments"],
        exclusions=list(standing.values()),
        **people | imported | exits,
    )
