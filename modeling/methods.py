"""The methods paragraph, filled from what happened in the study."""

from django.db.models import Count, Q, Sum

from experiments.editing import counted
from experiments.models import Study
from judgments.models import Annotator, Status
from modeling.models import Result
from modeling.presentation import listed
from modeling.task_types import presenter


def methods_paragraph(study: Study, result: Result) -> str:
    task = presenter(study)
    parts = [
        "All answers are simulated: no person gave them." if study.simulated else "",
        task.describe_design(study),
        *_collection(study),
        f"The analysis used {counted(result.judgments, 'judgment')}.",
        task.describe_analysis(result.analysis),
        f"It was computed by Phraselab {result.versions['phraselab']}.",
    ]
    return " ".join(filter(None, parts))


def _collection(study: Study) -> list[str]:
    answered, excluded = Q(answers__gt=0), Q(excluded=True, answers__gt=0)
    n = Annotator.objects.enrolled(study).aggregate(
        people=Count("pk", filter=answered),
        agreed=Count("pk", filter=answered & Q(consent__isnull=False)),
        real=Sum("real_answers", default=0),
        total=Sum("answers", default=0),
        by_rule=Count("pk", filter=excluded & Q(decided_by_hand=False)),
        by_decision=Count("pk", filter=excluded & Q(decided_by_hand=True)),
        left_out=Sum("real_answers", filter=excluded, default=0),
        turned_away=Count("pk", filter=Q(status__in=[Status.SCREENED_OUT, Status.FAILED_QUIZ])),
        withdrew=Count("pk", filter=Q(status=Status.WITHDRAWN)),
    )
    protocol, gold = study.protocol, n["total"] - n["real"]
    sentences = [
        f"In all, {counted(n['people'], 'annotator')} gave {counted(n['real'], 'judgment')}."
    ]
    if n["agreed"]:  # imported and simulated people were not recruited under this protocol
        who = "All" if n["agreed"] == n["people"] else f"Of these, {n['agreed']:,}"
        pay = f"{study.pay_per_answer.normalize():f} {study.currency}"
        service = protocol.get_platform_display()
        route = "an open link" if protocol.platform == "open" else service
        sentences.append(
            f"{who} were recruited through {route} and gave consent online"
            + (f"; pay was {pay} per answer." if study.pay_per_answer else ".")
        )
        if screening := protocol.screening():
            rules = [
                f"{name.replace('_', ' ')} ({', '.join(codes)})"
                for name, codes in screening.items()
            ]
            sentences.append(f"They were screened by {listed(rules)}.")
    if n["turned_away"]:
        sentences.append(f"Screening and the entry quiz turned away {n['turned_away']:,}.")
    if gold:
        sentences.append(f"They also answered {counted(gold, 'hidden gold question')}.")
    reasons = []
    if n["by_rule"]:
        rule = f"for gold accuracy reliably under {protocol.min_accuracy:.0%}"
        reasons.append(f"{counted(n['by_rule'], 'annotator')} {rule}")
    if n["by_decision"]:
        reasons.append(f"{counted(n['by_decision'], 'annotator')} by decision")
    if reasons:
        sentences.append(
            f"We excluded {listed(reasons)}, removing {counted(n['left_out'], 'judgment')}."
        )
    else:
        sentences.append("Nobody was excluded.")
    if n["withdrew"]:
        sentences.append(f"Another {n['withdrew']:,} withdrew their answers.")
    return sentences
