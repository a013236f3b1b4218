"""The analysis table, and the researcher's own models, as parts of a package."""

from collections.abc import Iterator
from typing import Any

from exchange.sheet import Column, Sheet
from experiments.models import Study
from judgments.models import Answer
from modeling.own_models.scheduling import result_stamp
from modeling.own_models.summary import summarise_model

_TYPES = {"i": int, "u": int, "f": float, "b": bool}
_ROWS_AT_ONCE = 10_000


def analysis_sheet(study: Study) -> Sheet:
    """The table on which own models are fitted."""
    # The web process imports this module, and stays free of NumPy.
    from modeling.analysis_table import analysis_table
    from modeling.answers import load

    table, meanings, formula, family = analysis_table(
        study, load(study, Answer.objects.counted(study))
    )
    columns = [
        Column(name, _TYPES.get(table[name].dtype.kind, str), meanings.get(name, ""))
        for name in table
    ]

    def rows() -> Iterator[tuple]:
        for start in range(0, len(table), _ROWS_AT_ONCE):
            piece = table.iloc[start : start + _ROWS_AT_ONCE]
            cells = (piece[name].to_numpy(object, na_value=None).tolist() for name in piece)
            yield from zip(*cells, strict=True)

    description = (
        "The answers that count, without gold or excluded ones, ready for a mixed model such as "
        f"`{formula}` ({family})."
    )
    return Sheet("analysis", description, columns, rows())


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
