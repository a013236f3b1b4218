"""Asking for the demo to be built when an installation first starts."""

from typing import Any

from django.conf import settings

from experiments.models import Study
from jobs.calls import Call
from jobs.queue import enqueue
from jobs.run import Run


def request_demo() -> None:
    """Queue the building of the demo, if this home has no studies and was never offered it.

    So a deleted demo stays gone.
    """
    marker = settings.PHRASELAB_HOME / "demo-offered"
    if not marker.exists() and not Study.objects.exists():
        enqueue(Call(build_demo), title="Building the demo studies", key="demo")
    marker.touch()


def build_demo(run: Run) -> dict[str, Any]:
    """The job that builds the demo's corpus and studies."""
    from server.demo.building import build

    return build(run)
