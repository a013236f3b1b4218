"""The study's items as a pool of slots.

An item has `target` slots. `answered` counts its counted answers, and `taken` those plus its live
leases. A slot is leased by one conditional UPDATE, so `taken` never passes `target` that way.
"""

import random
from collections.abc import Sequence

from experiments.models import Item, Kind
from judgments.assignment.seat import Seat
from judgments.assignment.sql import Sql, marks, postgres_only, sqlite_only

_SHOWN = "id, source, options, correct, feedback"
_UNANSWERED = """NOT EXISTS (
    SELECT 1 FROM judgments_answer a WHERE a.item_id = i.id AND a.annotator_id = %s)"""
# These conditions repeat those of the partial indexes, which hold only the items still needed.
# Finding the next item so costs the same in a study of any size, however near its end.
_UNFINISHED = f"""
    FROM experiments_item i {sqlite_only("INDEXED BY unfinished_items")}
    WHERE study_id = %s AND kind = 'real' AND NOT retired AND answered < target AND {_UNANSWERED}"""
_KNOWN = f"""
    FROM experiments_item i {sqlite_only("INDEXED BY known_items")}
    WHERE study_id = %s AND kind = %s AND NOT retired AND correct IS NOT NULL AND {_UNANSWERED}"""
_LEAST_TAKEN = "ORDER BY taken, shuffle LIMIT 1"
# Never waiting for an item that is being dealt to someone else also rules out deadlock.
_UNLESS_LOCKED = postgres_only("FOR NO KEY UPDATE SKIP LOCKED")


def _other_than(items: Sequence[int]) -> str:
    return f"AND id NOT IN ({marks(len(items))})" if items else ""


def _free(seat: Seat) -> tuple[str, list[int]]:
    held = [trial.item for trial in seat.hand]
    query = f"SELECT id {_UNFINISHED} AND taken < target {_other_than(held)} {_LEAST_TAKEN}"
    return query, [seat.person.study_id, seat.person.id, *held]


def lease_item(seat: Seat) -> tuple | None:
    """Take a slot of the least-answered item that this person has not had."""
    query, values = _free(seat)
    # A new shuffle key, or everyone would meet the items in the same order.
    return seat.sql.row(
        f"""UPDATE experiments_item SET taken = taken + 1, shuffle = %s
        WHERE id = ({query} {_UNLESS_LOCKED}) RETURNING {_SHOWN}""",
        random.random(),
        *values,
    )


def lease_again(seat: Seat, item: int) -> bool:
    leased = seat.sql.row(
        f"""UPDATE experiments_item SET taken = taken + 1 WHERE id = (
            SELECT id FROM experiments_item WHERE id = %s AND taken < target AND NOT retired
            {_UNLESS_LOCKED}
        ) RETURNING id""",
        item,
    )
    return leased is not None


def has_free_item(seat: Seat) -> bool:
    query, values = _free(seat)
    return seat.sql.row(query, *values) is not None


def has_unfinished_item(sql: Sql, study_id: int, annotator_id: int = 0) -> bool:
    """Whether any item, leased or not, could still use an answer by this person or a newcomer."""
    return sql.row(f"SELECT id {_UNFINISHED} {_LEAST_TAKEN}", study_id, annotator_id) is not None


def draw_known_item(seat: Seat, kind: str, *, besides: Sequence[int]) -> tuple | None:
    """A random gold, practice or quiz item that this person has not had."""
    query = f"SELECT {_SHOWN} {_KNOWN} {_other_than(besides)} AND shuffle >= %s ORDER BY shuffle"
    values = (seat.person.study_id, str(kind), seat.person.id, *besides)
    return seat.sql.row(f"{query} LIMIT 1", *values, random.random()) or seat.sql.row(
        f"{query} LIMIT 1", *values, 0.0
    )


def draw_preview_item(seat: Seat, *, besides: Sequence[int]) -> tuple | None:
    """A real item, without a slot. Finished items will do, so a full study can be previewed."""
    items = Item.objects.filter(study=seat.person.study_id, kind=Kind.REAL, retired=False)
    some = list(items.exclude(pk__in=besides).values_list("pk", flat=True)[:1000])
    query = f"SELECT {_SHOWN} FROM experiments_item WHERE id = %s"
    return seat.sql.row(query, random.choice(some)) if some else None


def count_answer(sql: Sql, item: int, *, leased: bool) -> bool:
    """Turn a lease into an answer; a late answer takes a slot anew. False if the item is gone."""
    counted = sql.row(
        """UPDATE experiments_item SET answered = answered + 1, taken = taken + %s
        WHERE id = %s RETURNING id""",
        int(not leased),
        item,
    )
    return counted is not None


def return_slots(sql: Sql, items: Sequence[int]) -> None:
    for item in sorted(items):
        sql.run("UPDATE experiments_item SET taken = taken - 1 WHERE id = %s", item)


def shift_answers(sql: Sql, annotator_id: int, *, sign: int) -> None:
    """Count a person's real answers (sign 1), or stop counting them (-1)."""
    sql.run(
        """UPDATE experiments_item SET taken = taken + theirs.n, answered = answered + theirs.n
        FROM (
            SELECT item_id, %s * COUNT(*) AS n FROM judgments_answer
            WHERE annotator_id = %s AND NOT gold GROUP BY item_id
        ) AS theirs WHERE id = theirs.item_id""",
        sign,
        annotator_id,
    )
