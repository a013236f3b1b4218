from django import forms

from experiments.changes import Outcome
from experiments.design import own_columns
from experiments.design.interface import Preset, TaskDesign, Upload
from experiments.design.plain_items import NewItem, stage_items
from experiments.storage.edits import editing
from phraselab.tables.mapping import Field

VERDICTS = ("true", "false", "unclear")


class ToyOptions(forms.Form):
    verdicts = forms.IntegerField(label="Verdicts", min_value=2, max_value=3, initial=3)
    hint = forms.CharField(label="Hint", required=False)


def store_statements(study, table, name):
    columns = own_columns.own_columns(table, ["statement"])
    options = VERDICTS[: study.options["verdicts"]]
    details = {"shown": {"hint": study.options["hint"]}, "secret": "not for annotators"}
    with editing(study) as edit:
        groups = own_columns.group_numbers(study, columns) or [None] * len(table)
        items = [
            NewItem(text, options, groups[row], "", own_columns.values_in(columns, row), details)
            for row, text in enumerate(table.text("statement", required=True))
        ]
        stage_items(edit, items)
        own_columns.record_item_columns(edit, columns)
    return Outcome(f"Added {len(items)} statements.", len(items))


STATEMENTS = Upload(
    "Upload statements", "One a row.", [Field("statement", "Statement")], store_statements
)
DESIGN = TaskDesign(
    presets={"toy": Preset("True or false", "Is a statement true?")},
    uploads={"statements": STATEMENTS},
    options=ToyOptions,
    fixed_options=["verdicts"],
)
