"""Language models' answers in a package: a table of their own, apart from the judgments."""

from exchange.export.columns import ITEM
from exchange.export.sheets import content_fields, contents
from exchange.imports.columns import MODEL_COLUMN
from exchange.sheet import Column, Sheet
from exchange.task_interface import task_files
from experiments.models import Study
from experiments.storage.streaming import parsed, raw, stream
from judgments.model_answers import ModelAnswer
from modeling.analysis_table import ItemNumbers
from phraselab.tables.writing import Batches, in_batches


def model_sheets(study: Study, numbers: ItemNumbers) -> list[Sheet]:
    """That table, if a model has answered."""
    answers, task = ModelAnswer.objects.of(study).order_by("pk"), task_files(study.task)
    if not answers.exists():
        return []
    numbered = all(column.name != ITEM.name for column in task.ANSWER_COLUMNS)

    def batches() -> Batches:
        fields: tuple = (
            "imported__model",
            "item",
            raw("order"),
            raw("choice"),
            *content_fields("item__"),
        )
        for model, item, order, choice, *content in in_batches(
            stream(answers.values_list(*fields))
        ):
            cells = map(task.answer_cells, contents(content), parsed(order), parsed(choice))
            yield [model, *zip(*cells, strict=True), *[numbers(item).tolist()] * numbered]

    model = Column(MODEL_COLUMN, str, "The language model that gave this answer")
    description = "Answers by LANGUAGE MODELS, not by people. They are in no other table."
    columns = [model, *task.ANSWER_COLUMNS, *[ITEM] * numbered]
    return [Sheet("model_answers", description, columns, batches())]
