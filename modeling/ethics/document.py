"""Writing the document, and freezing it."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.db.models import Sum
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe

from accounts.teams import log_change
from common.markdown import prose_html
from common.static_files import script_address, static_text
from common.writers import short_transaction
from experiments.changes import real_items
from experiments.models import MAX_TEXT_LENGTH, Study
from experiments.storage.edits import settled
from judgments.imported import Import
from judgments.pay.accounts import statement
from judgments.task_interface import answering, on_a_scale
from modeling.ethics import statements
from modeling.ethics.departures import Conduct, cite, departure_section
from modeling.ethics.models import Aims, RegisteredFacts, Registration, aims_of, title_of
from modeling.ethics.pictures import pictures_of
from modeling.ethics.terms import label_of, planned_judgments
from phraselab.errors import InputError

LONGEST_REASON = 500
SAMPLE = 10


def set_aims(*, study: Study, text: str, user: Any = None) -> None:
    """Store the study's aims and hypotheses, as Markdown."""
    text = text.strip().replace("\r\n", "\n")
    _check_text(text, "aims", MAX_TEXT_LENGTH)
    with short_transaction():
        if text != aims_of(study):
            Aims.objects.update_or_create(study=study, defaults={"text": text})
            log_change(study.team, user, "Changed the aims and hypotheses")


def _check_text(text: str, name: str, longest: int) -> None:
    if len(text) > longest or "\0" in text:
        raise InputError(f"Keep the {name} to plain text of at most {longest:,} characters.")


def write_draft(study: Study) -> bytes:
    """The document for the study as it stands, marked as not frozen."""
    conduct = Conduct(study)
    return _write(conduct, _facts(conduct, timezone.now(), ""), number=0)


def freeze(*, study: Study, reason: str = "", user: Any = None) -> Registration:
    """Store the document for good: the first as the preregistration, later ones as amendments.

    Sending the same request twice freezes once.
    """
    reason = " ".join(reason.split())
    _check_text(reason, "reason", LONGEST_REASON)
    # The time comes first, so that nothing read here is older than the document says.
    at = timezone.now()
    with settled(study):
        if not real_items(study).exists():
            raise InputError("The study has no items yet, so there is nothing to preregister.")
        latest, conduct = study.registrations.last(), Conduct(study)
        facts = _facts(conduct, at, reason if latest else "")
        if latest and (latest.facts.terms, latest.facts.reason) == (facts.terms, facts.reason):
            return latest
        if latest and not reason:
            raise InputError("The study is already preregistered. Give a reason for amending that.")
        number = latest.number + 1 if latest else 1
        document = _write(conduct, facts, number)
        with short_transaction():
            frozen = study.registrations.create(number=number, document=document)
            log_change(study.team, user, f"Froze “{frozen}”, with the SHA-256 {frozen.digest}")
    return frozen


def _facts(conduct: Conduct, at: datetime, reason: str) -> RegisteredFacts:
    study = conduct.study
    # The ledger remembers answers that were withdrawn or erased. It is read first, so that an
    # answer which arrives meanwhile is not taken for one.
    given = sum(visit.answers for visit in statement(study).visits)
    removed = max(given - study.answers.filter(imported=None).count(), 0)
    undone = study.imports.filter(state=Import.State.UNDONE, model="")
    removed += undone.aggregate(all=Sum("answers", default=0))["all"]
    answers, judgments = study.answers.count(), planned_judgments(study)
    return RegisteredFacts(at, reason, answers, removed, judgments, conduct.terms)


def _write(conduct: Conduct, facts: RegisteredFacts, number: int) -> bytes:
    study, terms = conduct.study, facts.terms
    texts, earlier = study.protocol.wording(), list(study.registrations.all())
    doubt, power = statements.power(study, facts.judgments)

    def rows(*kinds: str) -> list[tuple[str, str]]:
        return [(label_of(study, k), v) for k, v in terms.items() if k.partition(":")[0] in kinds]

    context = {
        "study": study,
        "heading": title_of(number) if number else "Draft",
        "number": number,
        "facts": facts,
        "embedded": asdict(facts) | {"at": facts.at.isoformat()},
        "earlier": [*map(cite, earlier)],
        "section": departure_section(conduct, earlier[0]) if earlier else None,
        "aims": prose_html(terms["study:aims"]),
        "texts": {name: prose_html(texts[name]) for name in ("consent", "instructions", "debrief")},
        "blocks": [(label, prose_html(text)) for label, text in rows("block")],
        "question": texts["question"],
        "pictures": pictures_of(study),
        "sample": real_items(study).order_by("shuffle")[:SAMPLE],
        "on_a_scale": on_a_scale(answering(study.task)),
        "materials": [row for row in rows("materials") if row[1] != "none"],
        "data": statements.data_stored(study),
        "handling": statements.data_handling(study),
        "pay": statements.pay(study),
        "size": statements.size(study, facts.judgments),
        "doubt": doubt,
        "power": power,
        "exclusions": statements.exclusions(study),
        "analysis": study.task_app.optional("preregistration", "ANALYSIS"),
        "analysis_terms": rows("analysis"),
        "models": rows("model"),
        "settings": rows("setting", "option"),
        "software": terms["study:software"],
        "style": mark_safe(static_text("css/workbench.css") + static_text("ethics/document.css")),
        "script": script_address("ethics/document.js"),
    }
    return render_to_string("ethics/document.html", context).encode()
