"""Search, sort and paging for a table on a page."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest


def narrow(
    rows: QuerySet, query: Mapping[str, Any], search: Sequence[str], sorts: Mapping[str, Any]
) -> QuerySet:
    """Apply `?q=TEXT` to the `search` fields, and `?sort=NAME` or `-NAME` through `sorts`."""
    if search and (text := query.get("q", "").strip()):
        rows = rows.filter(Q(*((f"{name}__icontains", text) for name in search), _connector=Q.OR))
    sort = query.get("sort", "")
    if (key := sorts.get(sort.removeprefix("-"))) is not None:
        key = F(key) if isinstance(key, str) else key
        direction = key.desc if sort.startswith("-") else key.asc
        rows = rows.order_by(direction(nulls_last=True), "pk")
    return rows


class Listing:
    """In a template: loop over `listing.page`, head columns with `{% sort_header %}`, and
    include common/_search.html and common/_pages.html."""

    def __init__(
        self,
        request: HttpRequest,
        rows: QuerySet,
        *,
        search: Sequence[str] = (),
        sorts: Mapping[str, Any] | None = None,
        per_page: int = 50,
    ) -> None:
        self.query = request.GET.get("q", "")
        self.sort = request.GET.get("sort", "")
        rows = narrow(rows, request.GET, search, sorts or {})
        pages = Paginator(rows, per_page)
        if "page" in request.GET:
            self.page = pages.get_page(request.GET["page"])
        else:
            self.page = Page(list(rows[:per_page]), 1, pages)
            if len(self.page) < per_page:  # a search that found little is not run again to count
                pages.count = len(self.page)
