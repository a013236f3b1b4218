"""The study's items as a pool of slots.

An item has `target` slots. `answered` counts its counted answers, and `taken` those plus its live
leases. A slot is leased by one conditional UPDATE, so `taken` never passes `target` that way.
For a `reversible` item, `turned` counts the taken slots that show it the other way round.
"""

import random
from collections.abc import Sequence

from experiments.models import Item, Kind, Study
from experiments.storage.bulk import in_pieces
from judgments.assignment.sql import Sql, marks, postgres_only, sqlite_only
from judgments.assignment.state import AnnotatorState, Trial

LAST_NUMBER = 2**31 - 1

_SHOWN = "id, source, options, correct, feedback, details, reversible"
_TURNED_BY = "turned = turned + CASE WHEN reversible THEN {} ELSE 0 END".format
_IS_TURNED = """SUBSTR(CAST("order" AS TEXT), 2, 1) = '1'"""
_COUNTABLE = """NOT gold AND NOT rejected AND (imported_id IS NULL
    OR imported_id IN (SELECT id FROM judgments_import WHERE state = 'imported'))"""
_UNANSWERED = """NOT EXISTS (
    SELECT 1 FROM judgments_answer a WHERE a.item_id = i.id AND a.annotator_id = %s)"""
# These conditions repeat those of the partial indexes, which hold only the items still needed.
# Finding the next item so costs the same in a study of any size, however near its end.
_WANTING = f"""
    FROM experiments_item i {sqlite_only("INDEXED BY unfinished_items")}
    WHERE study_id = %s AND kind = 'real' AND NOT retired AND answered < target"""
_UNFINISHED = f"{_WANTING} AND {_UNANSWERED}"
_KNOWN = f"""
    FROM experiments_item i {sqlite_only("INDEXED BY known_items")}
    WHERE study_id = %s AND kind = %s AND NOT retired AND correct IS NOT NULL AND {_UNANSWERED}"""
_LEAST_TAKEN = "ORDER BY taken, shuffle LIMIT 1"
# Never waiting for an item that is being dealt to someone else also rules out deadlock.
_UNLESS_LOCKED = postgres_only("FOR NO KEY UPDATE SKIP LOCKED")


def _other_than(items: Sequence[int]) -> str:
    return f"AND id NOT IN ({marks(len(items))})" if items else ""


def _of_a_new_group(held: Sequence[int]) -> str:
    """No other item of its group is `held` by the person, or answered: takes their id and those."""
    return f"""AND (i."group" IS NULL OR NOT EXISTS (
        SELECT 1 FROM experiments_item other
        WHERE other.study_id = i.study_id AND other."group" = i."group" AND other.id <> i.id AND (
            EXISTS (SELECT 1 FROM judgments_answer WHERE item_id = other.id AND annotator_id = %s)
            {f"OR other.id IN ({marks(len(held))})" if held else ""})))"""


def _free(state: AnnotatorState) -> tuple[str, list[int]]:
    held, person = [trial.item for trial in state.hand], state.person
    unmet = f"{_other_than(held)} {_of_a_new_group(held)}"
    query = f"SELECT id {_UNFINISHED} AND taken < target {unmet} {_LEAST_TAKEN}"
    return query, [person.study_id, person.id, *held, person.id, *held]


def lease_item(state: AnnotatorState) -> tuple[tuple, bool] | None:
    """Take a slot of the least-answered item that this person has not had.

    Also says whether to turn it round: a `reversible` item takes its rarer order. In a tie it takes
    either, or the stored one if the task's design has balanced those.
    """
    query, values = _free(state)
    fixed = state.rules.fixed_sides
    coin = 0 if fixed or getattr(state.task, "SIDES_BALANCED", False) else random.getrandbits(1)
    # A new shuffle key, or everyone would meet the items in the same order.
    row = state.sql.row(
        f"""UPDATE experiments_item SET taken = taken + 1, shuffle = %s, {_TURNED_BY("%s")}
        WHERE id = ({query} {_UNLESS_LOCKED}) RETURNING {_SHOWN}, 2 * turned - taken""",
        *(random.random(), coin, *values),
    )
    if row is None:
        return None
    item, (reversible, lean) = row[:-1], row[-2:]  # lean: turned showings less the others
    if fixed or not reversible:
        return item, False
    # The coin usually stands, which saves a statement. It is overruled if it widened a gap.
    if (lean > 1) if coin else (lean < -1):
        statement = "UPDATE experiments_item SET turned = turned + %s WHERE id = %s"
        state.sql.run(statement, -1 if coin else 1, item[0])
        return item, not coin
    return item, bool(coin)


def _is_turned(trial: Trial) -> int:
    return int(trial.order[:1] == [1])


def lease_again(state: AnnotatorState, trial: Trial) -> bool:
    """Take a slot for a trial whose lease had ended, if its item still has one."""
    leased = state.sql.row(
        f"""UPDATE experiments_item SET taken = taken + 1, {_TURNED_BY("%s")} WHERE id = (
            SELECT id FROM experiments_item WHERE id = %s AND taken < target AND NOT retired
            {_UNLESS_LOCKED}
        ) RETURNING id""",
        _is_turned(trial),
        trial.item,
    )
    return leased is not None


def _trials_where(state: AnnotatorState, trials: list[Trial], condition: str) -> list[Trial]:
    if not trials:
        return []
    query = f"SELECT id FROM experiments_item WHERE id IN ({marks(len(trials))}) AND {condition}"
    found = {item for (item,) in state.sql.rows(query, *(trial.item for trial in trials))}
    return [trial for trial in trials if trial.item in found]


def retired_trials(state: AnnotatorState) -> list[Trial]:
    """The real trials on show whose items the researcher has withdrawn since."""
    return _trials_where(state, [t for t in state.showing if t.kind == Kind.REAL], "retired")


def renewable_trials(state: AnnotatorState) -> list[Trial]:
    """The trials in hand whose items still have a free slot."""
    return _trials_where(state, state.hand, "kind = 'real' AND NOT retired AND taken < target")


def has_free_item(state: AnnotatorState) -> bool:
    """Whether an item that this person has not had has a slot left."""
    query, values = _free(state)
    return state.sql.row(query, *values) is not None


def has_unfinished_item(sql: Sql, study_id: int, person: int = 0, held: Sequence[int] = ()) -> bool:
    """Whether any item, leased or not, could still use an answer by this person or a newcomer."""
    query = f"SELECT id {_UNFINISHED} {_of_a_new_group(held)} {_LEAST_TAKEN}"
    return sql.row(query, study_id, person, person, *held) is not None


def answers_lacking(sql: Sql, study_id: int) -> int:
    """How many more answers the real items want."""
    return sql.rows(f"SELECT SUM(target - answered) {_WANTING}", study_id)[0][0] or 0


def item_in_use(sql: Sql, item_id: int) -> tuple | None:
    """An item's kind, and then what is shown of it. None if it has been retired."""
    query = f"SELECT kind, {_SHOWN} FROM experiments_item WHERE id = %s AND NOT retired"
    return sql.row(query, item_id)


def next_practice_item(state: AnnotatorState, *, besides: Sequence[int]) -> tuple | None:
    """Practice comes in the order in which it was stored, and may lack an expected answer."""
    # Adding 0 keeps PostgreSQL from walking every study's items in the order of their ids.
    return state.sql.row(
        f"""SELECT {_SHOWN} FROM experiments_item WHERE id = (
            SELECT MIN(id + 0) FROM experiments_item {sqlite_only("INDEXED BY items_by_kind")}
            WHERE study_id = %s AND kind = 'practice' AND NOT retired {_other_than(besides)})""",
        state.person.study_id,
        *besides,
    )


def draw_known_item(state: AnnotatorState, kind: str, *, besides: Sequence[int]) -> tuple | None:
    """A random gold or quiz item that this person has not had."""
    query = f"SELECT {_SHOWN} {_KNOWN} {_other_than(besides)} AND shuffle >= %s ORDER BY shuffle"
    values = (state.person.study_id, str(kind), state.person.id, *besides)
    return state.sql.row(f"{query} LIMIT 1", *values, random.random()) or state.sql.row(
        f"{query} LIMIT 1", *values, 0.0
    )


def draw_preview_item(state: AnnotatorState, *, besides: Sequence[int]) -> tuple | None:
    """A real item, without a slot. Finished items will do, so a full study can be previewed."""
    items = Item.objects.filter(study=state.person.study_id, kind=Kind.REAL, retired=False)
    met = items.filter(pk__in=besides, group__isnull=False).values("group")
    some = list(
        items.exclude(pk__in=besides).exclude(group__in=met).values_list("pk", flat=True)[:1000]
    )
    query = f"SELECT {_SHOWN} FROM experiments_item WHERE id = %s"
    return state.sql.row(query, random.choice(some)) if some else None


def count_answer(sql: Sql, trial: Trial) -> bool:
    """Turn a lease into an answer; one without a lease takes a slot. False if the item is gone."""
    slot = "" if trial.leased else f", taken = taken + 1, {_TURNED_BY(_is_turned(trial))}"
    statement = f"UPDATE experiments_item SET answered = answered + 1{slot} WHERE id = %s"
    return sql.row(f"{statement} RETURNING id", trial.item) is not None


def return_slots(sql: Sql, trials: Sequence[Trial]) -> None:
    """Free the slots that these trials had leased."""
    for trial in sorted(trials, key=lambda trial: trial.item):
        _add_slots(sql, trial, -1)


def _add_slots(sql: Sql, trial: Trial, count: int) -> None:
    statement = f"UPDATE experiments_item SET taken = taken + %s, {_TURNED_BY('%s')} WHERE id = %s"
    sql.run(statement, count, count * _is_turned(trial), trial.item)


def shift_answers(sql: Sql, annotator_id: int, after: int, last: int, *, sign: int) -> None:
    """Count a person's real answers between two numbers (sign 1), or stop counting them (-1)."""
    sql.run(
        f"""UPDATE experiments_item SET taken = taken + theirs.n, answered = answered + theirs.n,
            {_TURNED_BY("theirs.n_turned")}
        FROM (
            SELECT item_id, %s * COUNT(*) AS n,
                %s * COUNT(*) FILTER (WHERE {_IS_TURNED}) AS n_turned
            FROM judgments_answer
            WHERE annotator_id = %s AND number > %s AND number <= %s AND {_COUNTABLE}
            GROUP BY item_id
        ) AS theirs WHERE id = theirs.item_id""",
        *(sign, sign, annotator_id, after, last),
    )


def recount_turned(study: Study) -> None:
    """Set `turned` from the stored answers, after some came or went by an import or an archive."""

    def recount(items: list[int]) -> None:
        Sql().run(
            f"""UPDATE experiments_item SET turned = (
                SELECT COUNT(*) FROM judgments_answer
                WHERE item_id = experiments_item.id AND {_IS_TURNED} AND {_COUNTABLE} AND NOT (
                    SELECT excluded FROM judgments_annotator p WHERE p.id = annotator_id)
            ) WHERE id IN ({marks(len(items))}) AND taken = answered""",
            *items,
        )

    in_pieces(list(study.items.filter(reversible=True).values_list("pk", flat=True)), recount)
