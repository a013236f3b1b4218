"""How a study came about, as far as it can be published."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from django.db.models import Count, Sum
from django.utils import timezone

from corpora.spaces.files import space_summary
from experiments.design.materials import describe
from experiments.design.options import flat_options
from experiments.history import present_settings
from experiments.models import Study
from judgments.imported import Import
from judgments.models import Annotator
from modeling.methods.census import take_census
from modeling.methods.materials import judged_items
from modeling.methods.periods import History


def provenance(study: Study, result: dict[str, Any] | None) -> dict[str, Any]:
    """The content of provenance.json, from the same records as the report's methods text."""
    people, census = Annotator.objects.enrolled(study), take_census(study)
    corpus, protocol = study.corpus, study.protocol
    settings = {"seed": study.seed, **flat_options(study), **present_settings(study)}
    del settings["texts"]
    imports = study.imports.filter(state=Import.State.IMPORTED).order_by("number")
    facts = ("number", "file", "created_at", "answers")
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
            "counted": census.counted_judgments,
            "counted_annotators": census.counted_annotators,
            "excluded_judgments": census.excluded_judgments,
            "rejected_judgments": census.rejected_judgments,
            "imported_judgments": census.imported_judgments,
            "excluded_by": census.excluded_by(),
            "judged_items": judged_items(study).count(),
        },
        "settings": settings,
        "settings_history": [
            asdict(period)
            for period in History(study).periods
            if period.answers or period.annotators
        ],
        "imports": list(imports.filter(model="").values(*facts, "people")),
        "model_judges": list(imports.exclude(model="").values(*facts, "model", "options")),
        "stimuli": describe(study),
        "corpus": corpus and {"name": corpus.name, "tokens": corpus.tokens, **corpus.reading},
        "space": corpus and space_summary(corpus),
        "texts": {
            name: text
            for name, text in protocol.wording().items()
            if name in ("instructions", "question", "debrief")
        },
        "consent_versions": list(study.consent_versions.values("digest", "created_at", "text")),
        "analysis": result
        and {name: result[name] for name in ("current", "judgments", "created_at", "versions")},
    }
