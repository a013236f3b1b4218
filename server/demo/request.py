from django.conf import settings

from experiments.models import Study
from jobs.queue import enqueue


def request_demo() -> None:
    """Once for each home, and only while it has no studies, so that a deleted demo stays gone."""
    marker = settings.PHRASELAB_HOME / "demo-offered"
    if not marker.exists() and not Study.objects.exists():
        enqueue("server.demo.building.build", title="Building the demo studies", key="demo")
    marker.touch()
