"""Tags and filters that every template has."""

import math
from datetime import timedelta
from typing import Any

import orjson
from django import template
from django.urls import reverse
from django.utils.html import format_html

from common.charts import Spec, themed
from common.listing import Listing
from common.views import chart_signature

register = template.Library()
MISSING = "–"
_STUDIES = ("/studies/", "/new-study/", "/restore/")  # the pages below the front page


@register.simple_tag(takes_context=True)
def tab(context: Any, name: str, label: str, *args: Any, exact: bool = False) -> str:
    """A link that is marked current on its page and, unless `exact`, on the pages below it."""
    url, path = reverse(name, args=args), context["request"].path
    current = path == url or (not exact and path.startswith(_STUDIES if url == "/" else url))
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, str(current).lower(), label)


@register.inclusion_tag("common/_chart.html", takes_context=True)
def chart(context: Any, spec: Spec, name: str = "Chart") -> dict[str, Any]:
    """Draw a Vega-Lite chart, with buttons that download it under `name`."""
    text = orjson.dumps(themed(spec)).decode()
    csrf_token = context.get("csrf_token")
    return {
        "spec": text,
        "signature": chart_signature(text),
        "name": name,
        "csrf_token": csrf_token,
    }


@register.simple_tag(takes_context=True)
def sort_header(context: Any, listing: Listing, key: str, label: str, css: str = "") -> str:
    """A column's heading that sorts the listing by `key`, or reverses that order."""
    order = {key: "ascending", f"-{key}": "descending"}.get(listing.sort, "none")
    query = context["request"].GET.copy()
    query["sort"] = f"-{key}" if order == "ascending" else key
    query.pop("page", None)
    cell = '<th scope="col" class="{}" aria-sort="{}"><a href="?{}">{}</a></th>'
    return format_html(cell, css, order, query.urlencode(), label)


def _missing(value: Any) -> bool:
    return value is None or value == "" or not math.isfinite(value)


@register.filter
def over(part: float, whole: float) -> float | None:
    """One number divided by another; None if that is zero."""
    return part / whole if whole else None


@register.filter
def percent(value: Any, decimals: int = 0) -> str:
    """A share as a percentage, or a dash if it is missing."""
    return MISSING if _missing(value) else f"{value:.{decimals}%}"


@register.filter
def fixed(value: Any, decimals: int = 2) -> str:
    """A number with so many decimals, or a dash if it is missing."""
    return MISSING if _missing(value) else f"{value:z,.{decimals}f}".replace("-", "−")


@register.filter
def significant(value: Any, digits: int = 3) -> str:
    """A number to so many significant digits, for when its scale is not known in advance."""
    if _missing(value):
        return MISSING
    if abs(value) >= 10 ** (digits - 1) or value == int(value):
        return fixed(value, 0)
    return f"{value:#.{digits}g}".removesuffix(".").replace("-", "−")


@register.filter
def p_value(value: Any) -> str:
    """A p-value to four decimals, or a dash if it is missing."""
    if _missing(value):
        return MISSING
    return "< 0.0001" if value < 0.0001 else f"{value:.4f}"


@register.filter
def duration(value: timedelta | float | None) -> str:
    """Seconds or a timedelta in the largest unit that suits, such as "3 min"."""
    if value is None:
        return MISSING
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"
