"""The addresses that annotators arrive at."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from experiments.models import Study
from experiments.platforms import entry_link
from experiments.protocol import Platform


def study_url(request: HttpRequest, study: Study) -> str:
    """The full address at which annotators join the study."""
    path = reverse("annotate", args=[study.slug])
    return (
        settings.PHRASELAB_URL + path
        if settings.PHRASELAB_URL
        else request.build_absolute_uri(path)
    )


def entry_links(request: HttpRequest, study: Study) -> dict[str, str]:
    """What to paste into each recruitment service."""
    url = study_url(request, study)
    return {platform: entry_link(url, platform) for platform in Platform.values}


def preview_link(request: HttpRequest, study: Study) -> str:
    """Works in any state, for whoever is given it, and stores no answers."""
    return f"{study_url(request, study)}?preview={study.preview_key}"


def is_local(url: str) -> bool:
    """Whether an address works only on this machine."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
