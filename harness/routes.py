"""Every address that the server answers."""

import re

from django.urls import get_resolver


def routes(patterns=None, prefix=""):
    """Each URL pattern in full, such as `studies/<slug:slug>/gold/`."""
    for pattern in patterns or get_resolver().url_patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def study_paths(slug):
    """The study's pages and endpoints that need no further id."""
    own = filter(re.compile("(api/v1/)?studies/<slug:slug>/[^<]*").fullmatch, routes())
    return [f"/{route}".replace("<slug:slug>", slug) for route in own]
