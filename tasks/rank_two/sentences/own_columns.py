"""The researcher's own columns. They are kept on source sentences, which outlast their items."""

from collections.abc import Mapping

from experiments.design.own_columns import Values, own_columns, record_item_columns
from experiments.models import Study
from experiments.storage.bulk import as_json
from experiments.storage.edits import Edit
from phraselab.design.candidate_sets import COLUMNS, CandidateSet
from phraselab.tables import Table
from tasks.rank_two.models import Sentence

BySource = Mapping[str, Values]


def read_columns(table: Table, source: str) -> BySource:
    """Each source's values. A column that differs within any source is kept by candidate."""
    sources = table.text(source)
    values: dict[str, Values] = {}
    for name, cells in own_columns(table, [source, *COLUMNS]).items():
        varies = len(set(zip(sources, cells, strict=True))) > len(set(sources))
        for row, (text, cell) in enumerate(zip(sources, cells, strict=True)):
            own = values.setdefault(text, {})
            if varies and table.has("candidate"):
                own.setdefault(name, {})[table.text("candidate")[row]] = cell
            else:
                own.setdefault(name, cell)
    return values


def keep_columns(edit: Edit, ids: Mapping[str, int], values: BySource) -> None:
    """Store the values of the sources that have these ids."""
    if rows := [(as_json(values[text]), pk) for text, pk in ids.items() if text in values]:
        record_item_columns(edit, next(iter(values.values())))
        edit.update_column(Sentence, "columns", rows)


def stored_columns(study: Study) -> dict[str, Values]:
    """The values of the study's sentences."""
    rows = study.sentences.filter(columns__isnull=False).values_list("text", "columns")
    return {text: values or {} for text, values in rows}


def columns_of(item: CandidateSet, values: BySource) -> Values | None:
    """A set's `Item.columns`."""
    return {
        name: value if isinstance(value, str) else [value.get(text, "") for text in item.options]
        for name, value in values.get(item.source, {}).items()
        if value
    } or None
