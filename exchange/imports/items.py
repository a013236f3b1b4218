"""Finding a file's questions among the study's items, and adding those that it lacks."""

from array import array
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, compress, count, filterfalse, repeat
from operator import invert
from typing import Any

from django.db.models import Exists, OuterRef, Q
from orjson import loads

from exchange.export.columns import ITEM_ID
from exchange.imports.questions import Question
from exchange.imports.reading import ImportedRows
from exchange.task_interface import task_files
from experiments.changes import check_texts
from experiments.design.own_columns import Values
from experiments.models import MAX_TEXT_LENGTH, Item, Kind, Study, new_shuffle
from experiments.storage.bulk import as_json, json_or_null
from experiments.storage.edits import Edit
from experiments.storage.streaming import raw, stream
from judgments.models import Answer
from judgments.outside_answers import ItemCounts
from phraselab.tables.cells import Memo

Indexes = tuple[int, ...]


class Items:
    """Each row's item, order and choice. The same options in another order are the same item."""

    def __init__(self, study: Study, rows: ImportedRows) -> None:
        self.study, self.rows = study, rows
        # A group is a question in any order, and goes by its first row. A design may have it as
        # several items.
        groups: dict[tuple, int] = {}
        said, identify = rows.said, getattr(task_files(study.task), "identify", None)
        subjects: Sequence[Hashable] = said.sources
        self.labels: Sequence[tuple] = said.options  # what tells each row's options apart
        if identify:
            shared = Memo(tuple)
            identities = map(shared.__getitem__, map(identify, said.questions()))
            subjects, self.labels = zip(*identities, strict=True)
        keys = map(_key, subjects, self.labels, rows.gold)
        self.group = array("q", map(groups.setdefault, keys, count()))
        self.stored: dict[int, tuple[int, tuple]] = {}  # item -> group and labels
        items = study.items.filter(kind__in=[Kind.REAL, Kind.GOLD]).order_by("retired", "pk")
        items = items.filter(Q(replaced=False) | Exists(Answer.objects.filter(item=OuterRef("pk"))))
        fields = ("pk", "source", raw("options"), "kind", raw("methods"), raw("details"))
        for pk, source, text, kind, methods, details in stream(items.values_list(*fields)):
            options = tuple(loads(text))
            if identify:
                stored = Question(
                    source, options, loads(methods), details=details and loads(details)
                )
                source, options = identify(stored)
            if (group := groups.get(_key(source, options, kind == "gold"))) is not None:
                self.stored[pk] = group, options
        del groups
        self.ids = array("q")  # for an item that is still to be added, ~ its first row
        self.orders: list[Indexes] = []
        self.choices: list[Indexes] = []
        self._place()

    def _place(self) -> None:
        said, shared = self.rows.said, Memo(tuple)
        in_order = Memo(lambda options: tuple(range(options)))
        of_group: dict[int, list[int]] = {}
        for pk, (group, _) in self.stored.items():
            of_group.setdefault(group, []).append(pk)
        numbers = self.rows.exported.get(ITEM_ID)  # our export tells apart the items of one group
        first_rows: dict[Any, int] = {}
        rows = zip(count(), self.group, self.labels, said.picks, said.ordered)
        for row, group, shown, picks, ordered in rows:
            if found := of_group.get(group):
                pk = next((pk for pk in found if self.stored[pk][1] == shown), found[0])
                options = self.stored[pk][1]
            else:
                first = first_rows.setdefault((group, numbers[row]), row) if numbers else group
                pk, options = ~first, self.labels[first]
            order = in_order[len(shown)]
            if options != shown:
                order = shared[_order(options, shown)]
                picks = shared[tuple(order[pick] for pick in picks)]
            self.ids.append(pk)
            self.orders.append(order if ordered else ())
            self.choices.append(picks)

    def add(
        self,
        edit: Edit,
        fresh: Sequence[int],
        counts: ItemCounts,
        number: int,
        own: Callable[[int], Values] | None,
    ) -> int:
        """Stage the items that the `fresh` rows lack, for import `number`. Returns how many.

        They start with their `counts` of answers, which saves writing them a second time, and
        with the values that `own` gives for a row.
        """
        rows, ids = self.rows, self.ids
        is_first = bytearray(len(ids))  # a set of a million rows would fill 70 MB
        for pk in map(ids.__getitem__, fresh):
            if pk < 0:
                is_first[~pk] = True
        firsts = array("q", compress(count(), is_first))
        if numbers := rows.exported.get(ITEM_ID):
            firsts = array("q", sorted(firsts, key=numbers.__getitem__))
        real = array("q", filterfalse(rows.gold.__getitem__, firsts))
        gold = list(filter(rows.gold.__getitem__, firsts))
        del firsts
        answered, turned = counts.take(array("q", map(invert, real)))
        asked = rows.said.take(real)
        if own:
            pairs = zip(asked.columns or repeat(None), map(own, real), strict=False)
            asked = asked._replace(
                columns=[(tasks or {}) | files or None for tasks, files in pairs]
            )
        added = task_files(self.study.task).add_items(edit, asked, answered, turned, number)
        added += self._add_gold(edit, gold, number)
        new_ids = array("q", bytes(8 * len(ids)))
        for row, pk in zip(chain(real, gold), added, strict=True):
            new_ids[row] = pk
        self.ids = array("q", (new_ids[~pk] if pk < 0 else pk for pk in ids))
        return len(added)

    def _add_gold(self, edit: Edit, firsts: list[int], number: int) -> list[int]:
        """Gold without a right answer is retired at once: it can judge nobody."""
        if not firsts:
            return []
        said = self.rows.said
        right: dict[int, str] = {}
        for pk, options, expected in zip(self.ids, said.options, said.expected, strict=True):
            if expected is not None:
                right.setdefault(pk, options[expected])
        values = []
        for row, asked in zip(firsts, said.take(firsts).questions(), strict=True):
            source, options, *_, details, _ = asked
            check_texts(list(filter(None, options)), MAX_TEXT_LENGTH)
            correct = options.index(right[~row]) if ~row in right else None
            content = source, as_json(options), json_or_null(details)
            values.append((*content, correct, correct is None, new_shuffle()))
        names = ["source", "options", "details", "correct", "retired", "shuffle"]
        return edit.insert(Item, names, values, kind=Kind.GOLD, import_number=number)


def _order(options: tuple, shown: tuple) -> Indexes:
    """Where each shown option is among the stored ones. Equal ones are matched in turn."""
    order: list[int] = []
    for option in shown:
        index = options.index(option)
        while index in order:
            index = options.index(option, index + 1)
        order.append(index)
    return tuple(order)


def _key(source: Hashable, options: tuple, gold: int) -> tuple:
    ordered = tuple(sorted(options))
    if source or gold:
        return ordered, source, gold
    return options if ordered == options else ordered  # a large file shares the tuple
