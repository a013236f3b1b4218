"""Search, sort and paging for a table on a page."""

import re
from collections.abc import Callable, Mapping, Sequence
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
        count: Callable[[], int | None] | None = None,
    ) -> None:
        """`count` stands in for counting the rows, and gives None if that would take too long."""
        self.query = request.GET.get("q", "")
        self.sort = request.GET.get("sort", "")
        self.counted = True
        rows = narrow(rows, request.GET, search, sorts or {})
        pages, asked = Paginator(rows, per_page), request.GET.get("page", "1")
        number = int(asked) if re.fullmatch("[1-9][0-9]{0,8}", asked) else 1
        start = (number - 1) * per_page
        found = _stretch(rows, start, start + per_page + 1)
        if start and not found:
            self.page = pages.get_page(number)  # the last one
            return
        self.page = Page(found[:per_page], number, pages)
        total = start + len(found)
        if len(found) > per_page:  # otherwise the rows end here, and need no counting
            known = count() if count else pages.count
            self.counted, total = known is not None, known or total
        pages.count = total


class LargePaginator(Paginator):
    """Finds a page's rows by their ids, so that a late or sorted page stays quick."""

    def page(self, number: Any) -> Page:
        page = super().page(number)
        start = (page.number - 1) * self.per_page
        page.object_list = _stretch(self.object_list, start, start + self.per_page)
        return page


def _stretch(rows: Any, start: int, end: int) -> list:
    if not isinstance(rows, QuerySet):
        return rows[start:end]
    # All rows may have to be sorted, which is far quicker without their contents.
    ids = list(rows.values_list("pk", flat=True)[start:end])
    found = {row.pk: row for row in rows.filter(pk__in=ids).order_by()}
    return [found[pk] for pk in ids if pk in found]
