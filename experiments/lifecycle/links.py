"""The addresses that annotators arrive at."""

from django.http import HttpRequest
from django.urls import reverse

from common.public_address import annotators_url
from experiments.models import Study
from experiments.platforms import entry_link
from experiments.protocol import Platform


def study_url(request: HttpRequest, study: Study) -> str:
    """The full address at which annotators join the study."""
    path = reverse("annotate", args=[study.slug])
    return base + path if (base := annotators_url()) else request.build_absolute_uri(path)


def entry_links(request: HttpRequest, study: Study) -> dict[str, str]:
    """What to paste into each recruitment service."""
    url = study_url(request, study)
    return {platform: entry_link(url, platform) for platform in Platform.values}


def preview_link(request: HttpRequest, study: Study) -> str:
    """The link for trying the study out. It works in any state, and stores no answers."""
    return f"{study_url(request, study)}?preview={study.preview_key}"
