import pytest
from django.contrib.auth.models import User

from common.listing import Listing


@pytest.fixture
def page_of(db, rf):
    User.objects.bulk_create(User(username=f"user{n:02}") for n in range(25))

    def page_of(query, **options):
        rows, sorts = User.objects.order_by("pk"), {"name": "username"}
        listing = Listing(rf.get(f"/?{query}"), rows, sorts=sorts, per_page=10, **options)
        numbers = [int(user.username[4:]) for user in listing.page]
        return numbers, listing.counted and listing.page.paginator.count, listing.page.has_next()

    return page_of


@pytest.mark.parametrize("asked", ["", "page=0", "page=-1", "page=x", f"page={10**30}"])
def test_a_page_that_cannot_be_is_the_first(page_of, asked):
    assert page_of(asked) == (list(range(10)), 25, True)


def test_later_pages_keep_the_order_and_end_with_the_last(page_of):
    assert page_of("sort=-name&page=2") == (list(range(14, 4, -1)), 25, True)
    assert page_of("page=3") == page_of("page=9") == (list(range(20, 25)), 25, False)


def test_rows_too_many_to_count_are_paged_to_their_end(page_of):
    assert page_of("page=2", count=lambda: None) == (list(range(10, 20)), False, True)
    assert page_of("page=3", count=lambda: None) == (list(range(20, 25)), 25, False)
