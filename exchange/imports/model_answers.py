"""Storing a file of a language model's answers, which adds no item and no annotator."""

from collections.abc import Iterator
from typing import Any

from orjson import loads

from accounts.teams import log_change
from common.phrasing import counted, listed, quoted
from exchange.imports.items import Indexes, Items
from exchange.imports.reading import ImportedRows
from exchange.imports.records import import_to_replace, publish, stage_record
from experiments.models import Study
from experiments.storage.bulk import as_json, insert_in_pieces
from experiments.storage.edits import editing
from experiments.storage.streaming import raw, stream
from jobs.run import Run
from judgments.imported import Import
from judgments.model_answers import ModelAnswer
from phraselab.errors import InputError
from phraselab.tables.cells import Memo


def store_model_rows(
    study: Study, rows: ImportedRows, user: Any, run: Run | None
) -> dict[str, Any]:
    """Add the rows as the answers of `options.model`, but for trials that it has answered."""
    model = rows.options.model
    if "annotator" in rows.columns and len(names := sorted(set(rows.names))) > 1:
        raise InputError(
            f"{rows.file} has several annotators in {quoted(rows.columns['annotator'])}, such as "
            f"{listed(list(map(quoted, names[:2])))}. Import one model's answers at a time, or if "
            "they are all its own, choose no annotator column (--map annotator=)."
        )
    with editing(study, run) as edit:
        replaced = import_to_replace(study, rows.options)
        items, known = Items(study, rows), answered_trials(study, model, but=replaced)
        wanted = [row for row in rows.answered if not (rows.gold[row] or rows.excluded[row])]
        placed = [row for row in wanted if items.ids[row] >= 0]
        if not placed:
            raise InputError(
                f"None of the questions in {rows.file} is among the study's items. "
                "Add the items, or import people's answers, before a model's."
            )
        fresh = [row for row in placed if (items.ids[row], items.orders[row]) not in known]
        for count, why in (
            (len(rows.answered) - len(wanted), "marked as gold or excluded"),
            (len(wanted) - len(placed), "to questions that the study lacks"),
            (len(placed) - len(fresh), "to trials that this model has already answered"),
        ):
            rows.notes += [f"Skipped {counted(count, 'answer')} {why}."] * bool(count)
        record = None
        if fresh:
            record = stage_record(edit, rows, len(fresh), 0, user)
            names, owners = ["item_id", "order", "choice"], {"study_id": study.pk}
            insert_in_pieces(
                ModelAnswer, names, _values(items, fresh), imported_id=record.pk, **owners
            )
        edit.later(publish, record.pk if record else None, replaced.pk if replaced else None)
        summary = f"Imported {counted(len(fresh), 'answer')} by the model {model} from {rows.file}"
        if replaced:
            summary += f" in place of {replaced}"
            edit.delete(ModelAnswer.objects.filter(imported=replaced))
        if fresh or replaced:
            edit.at_commit(lambda: log_change(study.team, user, summary))
        edit.result = {
            **{"summary": f"{summary}.", "import": record and record.number, "model": model},
            **{"added": len(fresh), "skipped": rows.skipped + len(rows.answered) - len(fresh)},
            **{"ties": rows.ties, "annotators": 0, "items": 0},
            **{"columns": rows.columns, "notes": rows.notes},
        }
    return edit.result


def answered_trials(
    study: Study, model: str, but: Import | None = None
) -> set[tuple[int, Indexes]]:
    """Each item, with each order of its options, that the model has answered."""
    answers = ModelAnswer.objects.filter(study=study, imported__model=model)
    answers = answers.exclude(imported=but) if but else answers
    orders = Memo(lambda text: tuple(loads(text)))
    return {
        (item, orders[text]) for item, text in stream(answers.values_list("item", raw("order")))
    }


def _values(items: Items, rows: list[int]) -> Iterator[tuple]:
    encoded = Memo(as_json)
    return (
        (items.ids[row], encoded[items.orders[row]], encoded[items.choices[row]]) for row in rows
    )
