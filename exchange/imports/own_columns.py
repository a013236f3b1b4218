"""The researcher's own columns in a file of answers: those that belong to the items.

Items are exported, and outlast people who are erased. So a column is kept only if it is the same in
all the rows of each item, and neither its name nor its spread over people ties it to a person.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, compress
from operator import ne, not_
from typing import Any

import orjson

from common.phrasing import counted, listed, quoted
from exchange.imports.further_columns import PERSONAL, is_of_materials, is_often_personal
from exchange.imports.items import Items
from exchange.imports.people import as_address
from exchange.imports.records import KEPT
from experiments.design.own_columns import (
    MOST_COLUMNS,
    Values,
    add_item_values,
    forget_item_columns,
    item_columns,
    record_item_columns,
)
from experiments.models import MAX_TEXT_LENGTH
from experiments.storage.bulk import ids_of
from experiments.storage.edits import Edit
from judgments.imported import Import
from phraselab.tables.cells import Memo

Cell = str | tuple[str, ...]  # for the item, or for each of its options

_DIFFERING = "not the same in all the answers to an item"
_UNSURE = "could be about the person; if it is about the item, begin its name with item_"
_NO_NEW_ITEM = "the study has these items already, with their own columns"
_TOO_LARGE = f"past the limit of {MOST_COLUMNS} columns or {MAX_TEXT_LENGTH:,} characters"
_CODE = re.compile(r"[\w+-]{0,30}([.,]\d+(e[+-]?\d+)?)?")  # or a number; no prose, no address
_PLACE = re.compile(r"[ _.]?(\d{1,2}|(?<![a-z])(?:left|right|a|b)(?![a-z]))[ _.]?", re.IGNORECASE)
_PLACES = {"left": "1", "a": "1", "right": "2", "b": "2"}
_NAMED_IN_NOTES = 15
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+\.\w+")
_SHORTEST_ID = 5  # letters; a shorter one may stand in any text by chance


class KeptColumns:
    """Sorts a file's further columns into the `kept` ones and those `left_out`, with the reason."""

    def __init__(self, items: Items) -> None:
        self._items, self._rows, further = items, items.rows, items.rows.further
        self.kept: dict[str, Sequence[Cell]] = {}  # a cell for each row
        self.left_out = dict(further.left_out)
        self._judged: list[str] = []
        self._gaps: dict[str, int] = {}  # how many items are left without a value
        differing = {}
        for name, cells in further.cells.items():
            own: Sequence[Cell] = cells
            if self._rows.ours:
                own = self._by_option(map(Memo(_listed).__getitem__, cells))
            if not self._differing_items(own):
                self._judge(name, own, [name])
            else:
                differing[name] = cells
        # Columns such as left_frequency and right_frequency change places with the options.
        for name, twins in _twins(differing).items():
            lists = self._by_option(zip(*map(differing.__getitem__, twins), strict=True))
            fits = set(map(len, self._real(self._rows.said.options))) == {len(twins)}
            if fits and name not in further.cells and not self._differing_items(lists):
                self._judge(name, lists, twins)
        for name in differing:
            if name not in self._judged:
                self._keep_in_part(name, differing[name])

    def _keep_in_part(self, name: str, cells: list[str]) -> None:
        """A column of the researcher's input is theirs even if a few items have several values."""
        ids, further, odd = self._items.ids, self._rows.further, self._differing_items(cells)
        if not further.are_input or 10 * len(odd) > len(set(self._real(ids))):
            self.left_out[further.sources[name]] = _DIFFERING
            return
        filled = [cell * (pk not in odd) for pk, cell in zip(ids, cells, strict=True)]
        self._judge(name, filled, [name])
        self._gaps[name] = len(odd)

    def _real(self, column: Iterable[Any]) -> Iterator[Any]:
        return compress(column, map(not_, self._rows.gold))

    def _by_option(self, cells: Iterable[Cell]) -> list[Cell]:
        """The cells, with texts for the options as shown put in the order of the item's."""
        rows = zip(cells, self._items.orders, map(len, self._rows.said.options), strict=True)
        return list(map(Memo(lambda row: _as_stored(*row)).__getitem__, rows))

    def _differing_items(self, cells: Sequence[Cell]) -> set[int]:
        ids, first = self._items.ids, dict[int, Cell]()
        firsts = map(first.setdefault, self._real(ids), self._real(cells))
        return set(compress(self._real(ids), map(ne, firsts, self._real(cells))))

    def _judge(self, name: str, cells: Sequence[Cell], sources: list[str]) -> None:
        self._judged += sources
        if not (values := set(self._real(cells)) - {""}):
            return
        longest = max(len(text) for value in values for text in _texts(value))
        names = {*item_columns(self._items.study), *self.kept, name}
        too_large = longest > MAX_TEXT_LENGTH or len(names) > MOST_COLUMNS
        if reason := _TOO_LARGE if too_large else self._doubt(name, cells, values):
            self.left_out |= {self._rows.further.sources[each]: reason for each in sources}
        else:
            self.kept[name] = cells

    def _doubt(self, name: str, cells: Sequence[Cell], values: set[Cell]) -> str:
        """Why a column that is constant for each item might still tell of people.

        With one answer to an item, every column is constant. What tells them apart is whether
        different people agree in a value, and whether one person's rows have several.
        """
        theirs = {pair for pair in self._real(zip(self._rows.names, cells, strict=True)) if pair[1]}
        agreed = values <= set(compress(cells, map(self._shared.__contains__, self._items.ids)))
        texts = chain.from_iterable(map(_texts, values))
        named = "annotator" in self._rows.columns  # else this column could be the one with ids
        holds_ids = any(len(who) >= _SHORTEST_ID and who in str(value) for who, value in theirs)
        if (named and holds_ids and not agreed) or any(map(_is_address, texts)):
            return PERSONAL
        if is_of_materials(name):
            return ""
        kinds = Counter(person for person, _ in theirs)
        follows_people = 2 * list(kinds.values()).count(1) >= len(kinds)
        if self._rows.further.are_input:
            # Demographics may have been joined to an export of ours.
            joined = self._rows.ours and len(values) > 1 and len(cells) >= 2 * len(kinds)
            is_suspect = is_often_personal(name) or joined
            return PERSONAL if is_suspect and follows_people and not agreed else ""
        if is_often_personal(name):
            return "" if named and agreed and not follows_people else PERSONAL
        voices = Counter(value for _, value in theirs)
        lone = chain.from_iterable(_texts(value) for value in values if voices[value] == 1)
        are_codes = all(map(_CODE.fullmatch, lone))
        is_sparse = 2 * cells.count("") > len(cells)  # as remarks are
        return (
            "" if agreed or (named and are_codes and not (follows_people or is_sparse)) else _UNSURE
        )

    @cached_property
    def _shared(self) -> set[int]:
        """The items that different people answered. Without annotators, any two rows may be so."""
        rows = self._rows
        people = rows.names if "annotator" in rows.columns else range(len(rows.names))
        answered = set(self._real(zip(self._items.ids, people, strict=True)))
        return {item for item, count in Counter(i for i, _ in answered).items() if count > 1}

    def values(self, row: int) -> Values:
        """A row's values, for `Item.columns`."""
        return {name: cells[row] for name, cells in self.kept.items() if cells[row]}

    def settle(self, edit: Edit, fresh: Sequence[int], replaced: Import | None) -> None:
        """Record the kept columns' names, and say in the import's notes what became of each.

        New items get their `values` as they are added. An item that the study has stays as it is,
        so that undoing leaves no trace, unless it came with the import that is `replaced`.
        """
        notes, ids, gold = self._rows.notes, self._items.ids, self._rows.gold
        theirs = []
        if replaced and (self.kept or KEPT in replaced.options):
            former, items = replaced.options.get(KEPT, []), edit.study.items
            theirs = ids_of(items.filter(import_number=replaced.number))
            add_item_values(edit, [(pk, dict.fromkeys(former, "")) for pk in theirs])
            forget_item_columns(edit, former, items.exclude(import_number=replaced.number))
        if self.kept:
            rows = {ids[row]: row for row in fresh if not gold[row]}
            corrected = rows.keys() & theirs
            add_item_values(edit, [(pk, self.values(rows[pk])) for pk in corrected])
            if (unchanged := sum(pk > 0 for pk in rows) - len(corrected)) < len(rows):
                record_item_columns(edit, self.kept)
                had = counted(unchanged, "item")
                but = f", except for {had} that the study had" if unchanged else ""
                notes.append(f"Kept with the items{but}: {_some(list(self.kept))}.")
            else:
                self.left_out |= dict.fromkeys(self.kept, _NO_NEW_ITEM)
                self.kept = {}
        for name in filter(self.kept.__contains__, self._gaps):
            gaps = counted(self._gaps[name], "item")
            notes.append(f"{quoted(name)} is left empty for {gaps} whose rows differ in it.")
        for reason in dict.fromkeys(self.left_out.values()):
            names = [name for name, why in self.left_out.items() if why == reason]
            notes.append(f"Not kept ({reason}): {_some(names)}.")


def _some(names: list[str]) -> str:
    more = len(names) - _NAMED_IN_NOTES
    return listed([*map(quoted, names[:_NAMED_IN_NOTES]), *[f"{more} more"] * (more > 0)])


def _texts(cell: Cell) -> tuple[str, ...]:
    return (cell,) if isinstance(cell, str) else cell


def _is_address(text: str) -> bool:
    return len(text) < 255 and bool(_EMAIL.fullmatch(text) or as_address(text))


def _listed(cell: str) -> Cell:
    """The texts of a JSON list, as which our export writes a column that differs among options."""
    if cell.startswith('["'):
        with suppress(orjson.JSONDecodeError):
            if set(map(type, texts := orjson.loads(cell))) == {str}:
                return tuple(texts)
    return cell


def _as_stored(shown: Cell, order: Sequence[int], options: int) -> Cell:
    if isinstance(shown, str):
        return shown
    if len(shown) != options:
        return orjson.dumps(shown).decode()
    placed = sorted(zip(order or range(options), shown, strict=True))
    return tuple(text for _, text in placed) if any(shown) else ""


def _twins(names: Iterable[str]) -> dict[str, list[str]]:
    """Names that differ only in 1, 2, ..., in a and b, or in left and right, by what they share."""
    found: dict[str, dict[int, str]] = {}
    for name in names:
        for place in _PLACE.finditer(name):
            stem = "_".join(filter(None, (name[: place.start()], name[place.end() :])))
            found.setdefault(stem, {})[int(_PLACES.get(place[1].lower(), place[1]))] = name
    return {
        stem: [twins[place] for place in sorted(twins)]
        for stem, twins in found.items()
        if stem and len(twins) > 1
    }
