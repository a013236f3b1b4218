"""Storing the answers that arrive together in one commit.

SQLite has one writer, who waits for the disk at every commit. So the thread whose turn it is does
the work of all that are waiting. Nobody hears of a result before it is committed.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db import connection

from judgments.assignment.sql import IS_POSTGRES, Sql, in_transaction

T = TypeVar("T")


@dataclass(slots=True)
class _Waiter:
    work: Callable[[Sql], Any]
    woken: threading.Event = field(default_factory=threading.Event)
    served: bool = False  # its group has ended, one way or the other
    committed: bool = False
    result: Any = None


_queue: list[_Waiter] = []  # the first one leads
_queue_lock = threading.Lock()


def in_shared_transaction(work: Callable[[Sql], T]) -> T:
    """As `in_transaction`, but another thread may run `work` along with its own."""
    if IS_POSTGRES or connection.in_atomic_block:  # PostgreSQL groups its commits by itself
        return in_transaction(work)
    me = _Waiter(work)
    with _queue_lock:
        _queue.append(me)
        behind = _queue[0] is not me
    if behind:
        me.woken.wait()
    if not me.served:
        _lead(me)
    # One refusal rolls the whole group back. Each then goes alone, and gets only its own error.
    return me.result if me.committed else in_transaction(work)


def _lead(leader: _Waiter) -> None:
    group = [leader]

    def serve_all(sql: Sql) -> list[Any]:
        group[:] = _queue  # only now, since others have joined while it waited for its turn
        return [waiter.work(sql) for waiter in group]

    try:
        results = in_transaction(serve_all)
        for waiter, result in zip(group, results, strict=True):
            waiter.result, waiter.committed = result, True
    except Exception:
        if len(group) == 1:
            raise
    finally:
        with _queue_lock:
            del _queue[: len(group)]
            next_leader = _queue[:1]
        for waiter in group:
            waiter.served = True
        for waiter in next_leader + group:
            waiter.woken.set()
