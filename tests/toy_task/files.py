from exchange.imports.questions import Responses
from exchange.sheet import Column, Sheet
from experiments.design.plain_items import NewItem, stage_items
from phraselab.tables.mapping import Field, guess_mapping
from phraselab.tables.writing import in_batches
from tests.toy_task.design import VERDICTS

ARCHIVED, UNMAPPED = [], ()
ITEM_COLUMNS = [Column("statement", str, "The statement")]
VERDICT = Column("verdict", str, "What was said of it")
ANSWER_COLUMNS = [*ITEM_COLUMNS, VERDICT]
FIELDS, ANSWER_FIELD = [Field("statement", "Statement"), Field("verdict", "Verdict")], "verdict"


def answer_cells(item, order, choice):
    return item.source, item.options[choice[0]]


def item_cells(item):
    return (item.source,)


def count(tally, statements, verdicts):
    tally["verdicts"].update(verdicts)


def more_sheets(study, tally):
    columns = [VERDICT, Column("answers", int, "How often")]
    rows = ((verdict, tally["verdicts"][verdict]) for verdict in VERDICTS)
    return [Sheet("verdicts", "One row per verdict.", columns, in_batches(rows))]


def known_columns(table, names):
    return guess_mapping(table, FIELDS)


def read_answers(study, table, options, notes):
    picks = [(VERDICTS.index(cell),) for cell in table.text("verdict")]
    alike = ([value] * len(table) for value in (VERDICTS[: study.options["verdicts"]], (), True))
    return Responses(table.text("statement"), *alike, picks, [None] * len(table))


def add_items(edit, asked, answered, turned, number):
    items = [
        NewItem(each.source, each.options, columns=each.columns, answered=count)
        for each, count in zip(asked.questions(), answered, strict=True)
    ]
    return stage_items(edit, items, import_number=number)
