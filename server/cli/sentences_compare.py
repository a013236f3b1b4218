"""`sentences compare`: compute BIGRAM, VECTORBAG and COMPEXP for pairs of texts."""

from pathlib import Path
from typing import Any

import numpy as np
from click import argument, command, option

from corpora.models import Corpus
from corpora.sentences.computing import ensure_index
from jobs.run import terminal_run
from phraselab.semantics.sentences.compare import compare, paper_measures
from phraselab.tables import write_table
from phraselab.tables.mapping import Field
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine
from server.cli._reading import Tables, table_parameters

FIELDS = [Field("left", "Left text"), Field("right", "Right text")]


@command()
@argument("corpus")
@argument("file", type=Path, help="columns `left` and `right`; others are kept")
@option("--out", type=Path, required=True, metavar="FILE")
@option("--embedding-model", default="", metavar="NAME_OR_FOLDER", help="adds `embedding`")
@table_parameters
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    terminal = terminal_run()
    table = Tables(options).mapped(options.file, FIELDS, others=True)
    measures = paper_measures(
        ensure_index(terminal.within(0, 0.1), corpus), options.embedding_model
    )
    scores = compare(
        measures, table.text("left"), table.text("right"), terminal.within(0.1, 1).progress
    )
    kept = {name: table.text(name) for name in table.columns if name.lower() not in scores}
    columns = kept | {name: values.round(6).tolist() for name, values in scores.items()}
    write_table(options.out, list(columns), zip(*columns.values(), strict=True))
    incomplete = np.isnan(list(scores.values())).any(axis=0)
    return {"pairs": len(table), "incomplete": int(incomplete.sum()), "notes": table.notes}


def describe(result: dict[str, Any]) -> str:
    text = "Compared {pairs:,} pairs."
    if result["incomplete"]:
        text += " For {incomplete:,}, a score is empty: the corpus knows too little of a text."
    return "\n".join([text.format(**result), *result["notes"]])
