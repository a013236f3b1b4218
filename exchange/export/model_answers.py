"""Language models' answers in a package: a table of their own, apart from the judgments."""

from bisect import bisect_right
from collections.abc import Iterator

from orjson import loads

from exchange.export.sheets import ITEM
from exchange.imports.columns import MODEL_COLUMN
from exchange.sheet import Column, Sheet
from exchange.snapshot import raw, stream
from exchange.task_interface import ItemContent, task_files
from experiments.models import Study
from experiments.storage.bulk import ids_of
from judgments.model_answers import ModelAnswer


def model_sheets(study: Study) -> list[Sheet]:
    """That table, if a model has answered."""
    answers, task = ModelAnswer.objects.of(study).order_by("pk"), task_files(study.task)
    if not answers.exists():
        return []
    numbered = all(column.name != ITEM.name for column in task.ANSWER_COLUMNS)

    def rows() -> Iterator[tuple]:
        item_ids = ids_of(study.items.all())
        lists = map(raw, ("item__options", "item__methods", "item__details", "order", "choice"))
        plain = ("imported__model", "item", "item__source", "item__condition")
        for model, item, source, condition, *texts in stream(answers.values_list(*plain, *lists)):
            options, methods, details, order, choice = (text and loads(text) for text in texts)
            content = ItemContent(source, options, methods, condition, details)
            cells = task.answer_cells(content, order, choice)
            yield model, *cells, *[bisect_right(item_ids, item)] * numbered

    model = Column(MODEL_COLUMN, str, "The language model that gave this answer")
    description = "Answers by LANGUAGE MODELS, not by people. They are in no other table."
    return [
        Sheet(
            "model_answers", description, [model, *task.ANSWER_COLUMNS, *[ITEM] * numbered], rows()
        )
    ]
