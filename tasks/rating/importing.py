"""Reading ratings that were collected elsewhere: L-Rex's results, or any long table."""

from dataclasses import replace
from itertools import compress

from common.phrasing import counted, plain, quoted
from exchange.imports.options import Options
from exchange.imports.questions import Identity, Question, Responses, is_blank
from experiments.models import MAX_TEXT_LENGTH, Kind, Study
from experiments.storage.edits import Edit
from phraselab.design.rating.factors import name_conditions
from phraselab.design.rating.materials import FACTOR_FIELDS, LONGEST_NAME, MAIN_SET, Material
from phraselab.design.rating.scale import Scale
from phraselab.design.rating.sets import FILLERS, PRACTICE, sets_of
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.cells import Memo
from phraselab.tables.mapping import Field, guess_mapping
from tasks.rating import arranging
from tasks.rating.checking import highest_numbers
from tasks.rating.options import FURTHER_RATINGS, factor_columns, scale_of
from tasks.rating.rated_cells import points_named, read_points
from tasks.rating.stored import (
    arrangement_of,
    as_material,
    details_of,
    materials_of,
    stage_materials,
)

ANSWER_FIELD = "rating"
FIELDS = [
    Field("rating", "Rating", aliases=("rating1", "judgment", "judgement", "response", "score")),
    Field("text", "Text", False, ("content", "sentence", "word", "stimulus")),
    Field("set", "Set", False, ("materials", "experiment")),
    Field("item", "Item", False, ("item_number",), help_text="Give this, the text, or both."),
    Field("condition", "Condition", False, ("cond",)),
    *FACTOR_FIELDS,
    *(Field(name, f"Rating on question {name[-1]}", False) for name in FURTHER_RATINGS),
    Field("context", "Context", False),
    Field("list", "List", False),
    Field("position", "Place in the person's order", False, ("trial_index", "trial_number")),
    Field("comment", "Comment", False, ("comment1",)),
]
_STIMULUS = ("set", "item", "condition", "text", "context", "expected")
_TEST_TRIAL = "is_test_trial"
UNMAPPED = ("question_answer", _TEST_TRIAL)


def known_columns(table: Table, names: list[str]) -> dict[str, str]:
    """The columns that go by a name we know."""
    return guess_mapping(table, FIELDS)


def real_trials(file: Table, mapping: dict[str, str], notes: list[str]) -> Table:
    """The file without the trials in which L-Rex's researchers tried their own study."""
    if (
        "rating3" in mapping
        and file.has("rating4")
        and "rating4" not in map(str.lower, mapping.values())
    ):
        notes.append("Only three questions were read. Import the others into a study of their own.")
    if not file.has(_TEST_TRIAL) or not any(tests := file.flags(_TEST_TRIAL)):
        return file
    if all(tests):
        raise InputError(f"{file.name} holds only test trials.")
    notes.append(f"Left out {counted(sum(tests), 'rating')} from test trials.")
    return file.where([not test for test in tests])


def identify(question: Question) -> Identity:
    """A text goes by its set, item and condition."""
    facts = question.details
    return (facts["set"], facts["item"], facts.get("condition", "")), question.options


def read_answers(study: Study, table: Table, options: Options, notes: list[str]) -> Responses:
    """Each row's text and point. Its `methods` hold the columns that were named as factors."""
    if not (table.has("text") or table.has("item")):
        raise InputError(f"{table.name}: say which column holds the “text” or the “item”.")
    stored = materials_of(study)
    scale, points = read_points(study, table, options, notes, has_materials=bool(stored))
    factors = [each.name for each in FACTOR_FIELDS if table.has(each.name)]
    empty, size = [""] * len(table), len(table)
    columns = [table.text(name) if table.has(name) else empty for name in (*_STIMULUS, *factors)]
    rated = [point is not None for point in points]
    firsts: dict[tuple, int] = {}
    for row, cells in compress(enumerate(zip(*columns, strict=True)), rated):
        firsts.setdefault(cells, row)
    finder, names = _Finder(study, stored, table), [table.original_name(f) for f in factors]
    found, kinds = {}, dict(study.items.values_list("pk", "kind"))
    for cells, row in firsts.items():
        material = finder.find(_described(table, row, cells, names, scale), row)
        details = details_of(material)
        kind = kinds.get(material.id)
        if kind == Kind.PRACTICE:
            continue
        gold = kind and kind == Kind.GOLD
        expected = material.expected and material.expected[0]
        found[cells] = material.text, details, dict(material.columns) or None, expected, gold
    unrated = ("", None, None, None, False)
    rows = (found.get(cells, unrated) for cells in zip(*columns, strict=True))
    texts, details, own, expected, gold = zip(*rows, strict=True)
    picks: dict[int | None, tuple[int] | None] = {
        None: None,
    }
    picks |= {index: (index,) for index in range(scale.size)}
    return Responses(
        *(texts, [scale.points] * size, [(tuple(names),)] * size, [True] * size),
        picks=[facts and picks[point] for facts, point in zip(details, points, strict=True)],
        expected=expected,
        details=details,
        columns=own,
        gold=gold,
        places=table.numbers("position") if table.has("position") else (),
        further=_further(table, scale, notes),
    )


def _described(table: Table, row: int, cells: tuple, factors: list[str], scale: Scale) -> Material:
    """The material as this row of the file has it."""
    name, item, condition, text, context, expected, *levels = cells
    if max(map(len, (name, item, condition))) > LONGEST_NAME:
        raise table.error(row, f"a set, item or condition has at most {LONGEST_NAME} characters.")
    if max(len(text), len(context)) > MAX_TEXT_LENGTH:
        raise table.error(row, f"a text has at most {MAX_TEXT_LENGTH:,} characters.")
    if not (item or text):
        raise table.error(row, "there is neither a text nor an item.")
    material = Material(text, name, item, condition, table.row_numbers[row], context)
    material.columns = {
        factor: level for factor, level in zip(factors, levels, strict=True) if level
    }
    name_conditions([material], factors)
    if not is_blank(expected):
        if not (span := scale.span(expected)):
            raise table.error(row, f"{quoted(expected)} is no point or range of the scale {scale}.")
        material.expected = span
    return material


class _Finder:
    """Matches a file's materials with the study's, and with those of its earlier rows."""

    def __init__(self, study: Study, stored: list[Material], table: Table) -> None:
        self.table, self.numbers = table, highest_numbers(stored)
        self.closed = (
            bool(study.lists) and study.items.filter(import_number=None, replaced=False).exists()
        )
        self.has_conditions = table.has("condition") or table.has("factor1")
        self.has_contexts = table.has("context")
        self.by_item: dict[tuple[str, str], list[Material]] = {}
        self.by_text: dict[str, list[Material]] = {}
        for material in stored:
            self._add(material)

    def _add(self, material: Material) -> None:
        self.by_item.setdefault((material.set, material.item), []).append(material)
        self.by_item.setdefault(("", material.item), []).append(material)
        self.by_text.setdefault(material.text, []).append(material)

    def find(self, wanted: Material, row: int) -> Material:
        """The material that is known already; or else `wanted`, which is known from now on."""
        alike = (
            self.by_item.get((wanted.set, wanted.item))
            if wanted.item
            else self.by_text.get(wanted.text)
        )
        fitting = [
            each
            for each in alike or ()
            if wanted.set in ("", each.set)
            and (wanted.condition == each.condition or (each.id and not self.has_conditions))
            and (wanted.item or not self.has_contexts or wanted.context == each.context)
        ]
        same = [
            m
            for m in fitting
            if not (wanted.text and m.text) or plain(m.text) == plain(wanted.text)
        ]
        if len(same) == 1:
            return same[0]
        name = quoted(f"{wanted.item} {wanted.condition}".strip() or wanted.text)
        if same:
            raise self.table.error(row, f"{name} fits several texts. Name the set and condition.")
        if fitting:
            where = "in the study" if fitting[0].id else f"in row {fitting[0].row}"
            raise self.table.error(
                row,
                f"item {name} has another text {where}: "
                f"{quoted(fitting[0].text)}. Name the columns of the set and the condition.",
            )
        if self.closed:
            raise self.table.error(row, f"{name} is on none of this study's lists.")
        wanted.set = wanted.set or MAIN_SET
        if not wanted.item:
            self.numbers[wanted.set] += 1
            wanted.item = str(self.numbers[wanted.set])
        self._add(wanted)
        return wanted


def _further(table: Table, scale: Scale, notes: list[str]) -> list[dict[str, str] | None]:
    """Each row's `Answer.details`. Of a list's name, only a number can be kept."""
    keys = {"list": "list", "comment": "comment", "question_answer": "answer"}
    columns = {key: table.text(name) for name, key in keys.items() if table.has(name)}
    if "list" in columns:
        columns["list"] = [cell * (cell.isdecimal() and len(cell) < 7) for cell in columns["list"]]
    for name in filter(table.has, FURTHER_RATINGS):
        if (points := points_named(table.text(name), scale)) is None:
            column = quoted(table.original_name(name))
            notes.append(
                f"{column} is not on the scale {scale}. Import it into a study of its own."
            )
        else:
            columns[name] = points
    if not (columns := {key: cells for key, cells in columns.items() if any(cells)}):
        return []

    def kept(cells: tuple[str, ...]) -> dict[str, str] | None:
        return {key: cell for key, cell in zip(columns, cells, strict=True) if cell} or None

    return list(map(Memo(kept).__getitem__, zip(*columns.values(), strict=True)))


def add_items(
    edit: Edit, asked: Responses, answered: list[int], turned: list[int], number: int
) -> list[int]:
    """Stage the texts that the study lacks, with the scale and factors that they came with."""
    if not asked.options:
        return []
    study, points = edit.study, asked.options[0]
    options = dict(study.options)
    if points != scale_of(study).points:
        options |= {"scale": str(Scale.of_points(points)), "labels": ""}
    factors = [*factor_columns(options), *asked.methods[0][0]]
    edit.set(options=options | {"factors": ", ".join(dict.fromkeys(factors))})
    new = [
        replace(as_material(each.source, each.details, each.columns), expected=None)
        for each in asked.questions()
    ]
    arrangement = arrangement_of(study)
    sets = sets_of([*materials_of(study), *new], arrangement.designs)
    for each in sets:  # whatever a set is called, ratings that were stored are no practice
        if each.design == PRACTICE and not each.materials[0].id:
            each.chosen = arrangement.designs[each.name] = FILLERS
            edit.at_commit(arrangement.save)
    arranging.size_lists(edit, sets)
    stage_materials(edit, sets, new, answered, import_number=number)
    arranging.set_targets(edit, sets)
    return [material.id for material in new]
