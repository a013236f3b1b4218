from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Group
from django.db import connection

from common.writers import turn_to_write
from harness.servers import wait_for
from judgments.assignment import group_commit
from phraselab.errors import InputError

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL groups by itself."),
]


def store(name):
    def work(sql):
        Group.objects.create(name=name)
        if name == "refused":
            raise InputError(name)
        return name, sql

    try:
        return group_commit.in_shared_transaction(work)
    finally:
        connection.close()


def stored_together(names):
    with ThreadPoolExecutor(len(names)) as threads, turn_to_write():
        outcomes = [threads.submit(store, name) for name in names]
        wait_for(lambda: len(group_commit._queue) == len(names))
    assert not group_commit._queue
    return outcomes


def test_those_who_wait_share_a_transaction_and_get_their_own_results():
    names, transactions = zip(*(each.result() for each in stored_together("abcde")), strict=True)
    assert names == tuple("abcde") and len(set(transactions)) == 1
    assert Group.objects.count() == 5


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_refusal_costs_the_others_nothing(place):
    names = ["a", "b"]
    names.insert(place, "refused")
    outcomes = stored_together(names)
    assert isinstance(outcomes.pop(place).exception(), InputError)
    assert [each.result()[0] for each in outcomes] == ["a", "b"]
    assert sorted(Group.objects.values_list("name", flat=True)) == ["a", "b"]
