"""The annotator's page. It is sent once; from then on it talks to the annotator API."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from common.markdown import prose_html
from experiments.models import Study
from experiments.protocol import consent_digest
from experiments.texts import texts_for
from judgments.arrival import Arrival, arrive
from judgments.exits import NO_CONSENT
from judgments.prolific.signed_link import PASS, SIGNATURE, entry_pass
from judgments.refusal import Refusal
from judgments.task_interface import answering


def _door(arrival: Arrival) -> dict[str, Any]:
    """What the page does if this browser holds no token."""
    if person := arrival.known_person():
        proven = arrival.visit_of(person)
        return {"token": person.token} if proven else {"problem": "already_joined"}
    if turned_away := arrival.turned_away():
        return {"exit": turned_away}
    try:
        arrival.require_id()
    except Refusal as refusal:
        return {"problem": refusal.code}
    return {}


@login_not_required
@require_safe
@never_cache
def annotate(request: HttpRequest, slug: str) -> HttpResponse:
    """The page, with the study's wording and what the entry link says about this person."""
    arrival = arrive(slug, request.GET.dict())
    study = arrival.study
    if arrival.vouched_for and SIGNATURE in request.GET:
        query = request.GET.copy()
        del query[SIGNATURE]
        query[PASS] = entry_pass(study, arrival.platform_id, arrival.session)
        return redirect(f"{request.path}?{query.urlencode()}")
    context = page_context(study)
    context["setup"] |= {
        "joinUrl": reverse("api-join", args=[slug]),
        "scope": f"phraselab:{slug}:{'preview' if arrival.preview else 'live'}:"
        f"{arrival.platform_id}:",
        "preview": arrival.preview,
        "noConsent": arrival.exit(NO_CONSENT),
        "door": _door(arrival),
    }
    return render(request, study.task_app.templates("annotate/page.html"), context)


def page_context(study: Study) -> dict[str, Any]:
    """What the page shows to everyone. It holds no codes or secrets."""
    protocol = study.protocol
    texts = protocol.wording()
    kinds, task = texts_for(study.task), study.task_app
    plain = {key: text for key, text in texts.items() if not kinds[key].markdown}
    screening = protocol.screening()
    asking = answering(study.task)
    blocks = asking.block_instructions(study) if study.lists else {}
    setup = {
        "task": study.task,
        "widget": static(f"{task.label}/widget.js"),
        "page": asking.page(study) if hasattr(asking, "page") else {},
        "texts": plain,
        "consentVersion": consent_digest(texts["consent"]),
        # The page lists the two-letter languages by itself.
        "rareLanguages": [code for code in screening.get("native_language", ()) if len(code) > 2],
    }
    return {
        "setup": setup,
        "text": {
            key: plain[key] if key in plain else prose_html(text) for key, text in texts.items()
        },
        "protocol": protocol,
        "blocks": [(name, prose_html(text)) for name, text in blocks.items() if text],
        "screening": [(question, texts[question]) for question in screening],
        "optional": list(protocol.optional_questions().items()),
        "widget_style": static(f"{task.label}/widget.css"),
    }
