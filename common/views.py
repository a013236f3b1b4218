"""Downloads, and the views that serve chart files and the script that draws charts."""

import json
from importlib.metadata import version

from django.conf import settings
from django.core.signing import Signer
from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_GET, require_POST

from common import charts
from common.side_process import in_side_process
from phraselab.errors import InputError

CHART_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}


def chart_signature(spec_text: str) -> str:
    """Proof that this server wrote a chart's specification."""
    return Signer(salt="chart").signature(spec_text)


def download(content: bytes | str, filename: str, content_type: str) -> HttpResponse:
    """A response that the browser saves under this file name."""
    disposition = content_disposition_header(True, filename) or "attachment"
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})


@require_POST
def chart_file(request: HttpRequest) -> HttpResponse:
    """Send a chart as SVG or PDF.

    Only charts that this server drew are rendered: a Vega spec is a small program.
    """
    text, kind = request.POST.get("spec", ""), request.POST.get("kind", "")
    signed = constant_time_compare(chart_signature(text), request.POST.get("signature", ""))
    if not signed or kind not in CHART_TYPES:
        raise InputError("This chart is out of date. Reload the page and try again.")
    content = in_side_process(charts.render, spec=json.loads(text), kind=kind)
    name = slugify(request.POST.get("name", "")) or "chart"
    return download(content, f"{name}.{kind}", CHART_TYPES[kind])


@require_GET
@cache_control(private=True, max_age=24 * 3600)
def chart_library(request: HttpRequest) -> FileResponse:
    """The script that draws charts in a browser. The first request builds it."""
    path = settings.PHRASELAB_HOME / "run" / f"vega-{version('vl-convert-python')}.js.gz"
    if not path.exists():
        in_side_process(charts.write_browser_bundle, path=str(path))
    headers = {"Content-Encoding": "gzip"}
    return FileResponse(path.open("rb"), content_type="text/javascript", headers=headers)
