"""Reading a spreadsheet of experiments, fillers and practice items."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from phraselab.design.rating.scale import Scale
from phraselab.tables import Table
from phraselab.tables.mapping import Field

MAIN_SET = "main"  # of the rows that name none
LONGEST_TEXT = 20_000
LONGEST_NAME = 100
MOST_ROWS = 250_000
YES_OR_NO = ("Yes", "No")

FIELDS = [
    Field("text", "Text", aliases=("content", "sentence", "word", "stimulus"), position=0),
    Field("set", "Set", False, ("materials", "experiment"), help_text="An experiment, or fillers."),
    Field("item", "Item", False, help_text="Numbered within its set."),
    Field("condition", "Condition", False),
    Field("context", "Context", False, help_text="Shown above the text."),
    Field("expected", "Expected rating", False, help_text="Such as 1-3. Makes a filler gold."),
    Field("block", "Block", False),
    Field("question", "Comprehension question", False, help_text="Asked after the rating."),
    Field("choices", "Its choices", False, help_text="Joined by |. Empty means Yes|No."),
    Field("answer", "Its right answer", False),
    Field("feedback", "Feedback", False, help_text="Shown after a practice item."),
]
FACTOR_FIELDS = [
    Field("factor1", "First factor", False, help_text="Its levels, if a column holds them."),
    Field("factor2", "Second factor", False),
    Field("factor3", "Third factor", False),
]
_NAMES = ("set", "item", "condition", "block")


@dataclass(slots=True)
class Material:
    """One text to be rated: an item of a set, in one condition."""

    text: str
    set: str = MAIN_SET
    item: str = ""
    condition: str = ""
    row: int = 0  # in its spreadsheet
    context: str = ""
    expected: tuple[int, int] | None = None  # indexes of the lowest and highest fitting points
    block: str = ""
    question: str = ""
    choices: tuple[str, ...] = ()
    answer: str = ""
    feedback: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # the researcher's own
    retired: bool = False  # it keeps its place in the square, but is not shown
    id: int = 0  # whatever its keeper knows it by


def read_materials(
    table: Table, scale: Scale, numbered: Mapping[str, int] | None = None
) -> list[Material]:
    """The rows of a table that has the names of `FIELDS`; its other columns are kept as they are.

    Without an `item` column each row is an item, numbered on from `numbered`, which goes by set.
    """
    if len(table) > MOST_ROWS:
        raise table.error(MOST_ROWS, f"a study takes at most {MOST_ROWS:,} rows of materials.")
    known = [each.name for each in FIELDS if each.name in table.columns]
    own = {table.original_name(name): name for name in table.columns if name not in known}
    for name in known:
        limit = LONGEST_NAME if name in _NAMES else LONGEST_TEXT
        for index, cell in enumerate(table.text(name, required=name == "text")):
            if len(cell) > limit:
                raise table.error(index, f"“{name}” is longer than {limit:,} characters.")
    materials = []
    for index, row in enumerate(table.rows):
        cells = dict(zip(table.columns, row, strict=True))
        given = {name: cells[name] for name in known if cells[name]}
        expected, choices = given.pop("expected", ""), given.pop("choices", "")
        material = Material(**given, row=table.row_numbers[index])  # type: ignore[arg-type]
        material.columns = {name: cells[column] for name, column in own.items() if cells[column]}
        if problem := _read_expected(material, expected, scale) or _read_choices(material, choices):
            raise table.error(index, problem)
        materials.append(material)
    _number_items(table, materials, Counter(numbered or {}))
    return materials


def _number_items(table: Table, materials: list[Material], counts: Counter[str]) -> None:
    """A set numbers all of its items, or none: then each row is one, and goes by its place."""
    numbering = {material.set for material in materials if material.item}
    for index, material in enumerate(materials):
        if material.set in numbering and not material.item:
            raise table.error(
                index, f"“item” is empty, but other rows of “{material.set}” have one."
            )
        counts[material.set] += 1
        material.item = material.item or str(counts[material.set])


def _read_expected(material: Material, cell: str, scale: Scale) -> str:
    material.expected = scale.span(cell) if cell else None
    if not cell or material.expected:
        return ""
    dated = " The spreadsheet has made a date of it: write “1 to 3”." * (cell.count("-") == 2)
    return f"the expected rating “{cell[:40]}” is no point or range of the scale {scale}.{dated}"


def _read_choices(material: Material, cell: str) -> str:
    if not material.question:
        return "there is an answer, but no question." if cell or material.answer else ""
    listed = dict.fromkeys(filter(None, map(str.strip, cell.split("|"))))
    material.choices = tuple(listed) or YES_OR_NO
    if not 2 <= len(material.choices) <= 9:
        return "a question needs from 2 to 9 choices, joined by |."
    spelt = {choice.casefold(): choice for choice in material.choices}
    if material.answer and material.answer.casefold() not in spelt:
        return f"the answer “{material.answer[:40]}” is none of {' | '.join(material.choices)}."
    material.answer = spelt.get(material.answer.casefold(), "")
    return ""
