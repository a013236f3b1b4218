"""The analysis table, and the researcher's own models, as parts of a package."""

from itertools import chain
from typing import Any

import pandas as pd

from exchange.sheet import Column, Sheet
from experiments.models import Study
from judgments.models import Answer
from modeling.analysis_table import ItemNumbers, analysis_tabulator
from modeling.answers import load_in_pieces
from modeling.own_models.scheduling import result_stamp
from modeling.own_models.summary import summarise_model
from phraselab.tables.writing import BATCH_ROWS, Batches

_TYPES = {"i": int, "u": int, "f": float, "b": bool}


def analysis_sheet(study: Study, numbers: ItemNumbers) -> Sheet:
    """The table on which own models are fitted, made from some of the answers at a time."""
    answers = load_in_pieces(study, Answer.objects.counted(study))
    tables = map(analysis_tabulator(study, numbers), answers)
    rows, meanings, formula, family = next(tables)
    columns = [
        Column(name, _TYPES.get(rows[name].dtype.kind, str), meanings.get(name, ""))
        for name in rows
    ]
    description = (
        "The answers that count, without gold or excluded ones, ready for a mixed model such as "
        f"`{formula}` ({family})."
    )
    pieces = chain([rows], (table.rows for table in tables))
    return Sheet("analysis", description, columns, chain.from_iterable(map(_batches, pieces)))


def _batches(rows: pd.DataFrame) -> Batches:
    columns = [
        cells.to_numpy() if cells.dtype == float else cells.to_numpy(object, na_value=None).tolist()
        for _, cells in rows.items()
    ]
    for start in range(0, len(rows), BATCH_ROWS):
        yield [column[start : start + BATCH_ROWS] for column in columns]


def own_models(study: Study) -> list[dict[str, Any]]:
    """The saved models with their fits, and without this installation's ids."""
    stamp = result_stamp(study)
    summaries = (summarise_model(model, stamp) for model in study.own_models.all())
    return [{key: value for key, value in each.items() if key != "id"} for each in summaries]


def own_models_script(study: Study) -> str:
    """R code that refits every saved model that has estimates; empty if none has."""
    fits = study.own_models.values_list("fitted", flat=True)
    if not (codes := [found["r_code"] for found in fits if found and "r_code" in found]):
        return ""
    from modeling.own_models.fitting import DATA_FILE
    from phraselab.stats.mixed import r_script

    return "".join([r_script({}, DATA_FILE), *codes])
