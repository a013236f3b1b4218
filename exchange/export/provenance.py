"""How a study came about, as far as it can be published."""

from importlib.metadata import version
from typing import Any

from django.db.models import Count, Sum
from django.utils import timezone

from experiments.models import Study
from experiments.protocol import Protocol
from judgments.models import Annotator

_STUDY_SETTINGS = ("seed", "overlap", "per_side", "planned_answers", "pay_per_answer", "currency")


def provenance(study: Study, result: dict[str, Any] | None) -> dict[str, Any]:
    people = Annotator.objects.enrolled(study)
    corpus, protocol = study.corpus, study.protocol
    # Completion codes and URLs are left out: whoever has them can claim pay.
    groups = [names for group, names in Protocol.GROUPS.items() if group != "Recruitment"]
    protocol_settings = ["platform", *(name for names in groups for name in names)]
    return {
        "study": study.slug,
        "title": study.title,
        "task": study.task,
        "simulated": study.simulated,
        "state": study.state,
        "created_at": study.created_at,
        "exported_at": timezone.now(),
        "phraselab": version("phraselab"),
        "counts": {
            "annotators": dict(people.values_list("status").annotate(Count("pk")).order_by()),
            "excluded_annotators": people.filter(excluded=True).count(),
            **people.aggregate(judgments=Sum("answers", default=0)),
            **people.filter(excluded=False).aggregate(counted=Sum("real_answers", default=0)),
        },
        "settings": {name: getattr(study, name) for name in _STUDY_SETTINGS}
        | {name: getattr(protocol, name) for name in protocol_settings},
        "stimuli": study.provenance,
        "corpus": corpus and {"name": corpus.name, "tokens": corpus.tokens, **corpus.reading},
        "texts": {
            name: text
            for name, text in protocol.wording().items()
            if name in ("instructions", "question", "debrief")
        },
        "consent_versions": list(study.consent_versions.values("digest", "created_at", "text")),
        "analysis": result
        and {name: result[name] for name in ("current", "judgments", "created_at", "versions")},
    }
