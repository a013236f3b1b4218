"""The launch page: the checklist, the state and the links."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from common.public_address import is_local
from experiments.access import study_view
from experiments.changes import Outcome
from experiments.lifecycle.links import entry_links, preview_link
from experiments.lifecycle.states import LOGGED, checklist, next_states, set_state
from experiments.models import State, Study
from experiments.pages.replies import attempt
from experiments.platforms import in_cents
from experiments.protocol import Platform

MEANINGS = {
    State.DRAFT: "Only your team can see the study.",
    State.PREVIEW: "Anyone with the link can try the study. No answer is stored.",
    State.OPEN: "Anyone with the link can take part.",
    State.PAUSED: "Nobody new gets in, and those at work may finish.",
    State.CLOSED: "Collection has ended.",
}
BUTTONS = {
    State.DRAFT: "Return to draft",
    State.PREVIEW: "Put in preview",
    State.OPEN: "Open the study",
    State.PAUSED: "Pause",
    State.CLOSED: "Close the study",
}


@study_view()
@require_GET
def launch(request: HttpRequest, study: Study) -> HttpResponse:
    """The page with the checklist, the study's links and the buttons that open or close it."""
    checks, links = checklist(study), entry_links(request, study)
    ready = all(check.level != "bad" for check in checks)
    moves = [
        (state, BUTTONS[State(state)], ready or state not in (State.OPEN, State.PREVIEW))
        for state in next_states(study)
    ]
    link = links.pop(study.protocol.platform)
    context = {
        "study": study,
        "protocol": study.protocol,
        "checks": checks,
        "ready": ready,
        "meaning": MEANINGS[State(study.state)],
        "moves": moves,
        "reward": in_cents((study.protocol.session_length or 0) * study.pay_per_answer),
        "link": link,
        "preview": preview_link(request, study),
        "local": is_local(link),
        "other_links": [(Platform(name).label, url) for name, url in links.items()],
    }
    return render(request, "experiments/launch.html", context)


@study_view()
@require_POST
def change_state(request: HttpRequest, study: Study) -> HttpResponse:
    """Move the study to the state that was asked for."""

    def change() -> Outcome:
        set_state(study=study, state=request.POST.get("state", ""), user=request.user)
        return Outcome(f"{LOGGED[study.state]}.")

    return attempt(request, study, "study-launch", change)
