"""`phrases pool`: pool phrases' shown and chosen counts into scores with intervals."""

from pathlib import Path
from typing import Any

import django
import pandas as pd
from click import argument, command, option

from jobs.run import Run, terminal_run
from phraselab.semantics.neural import inner_states
from phraselab.stats.pooling.counts_file import read_counts
from phraselab.stats.pooling.features import EMBEDDING, Profiles
from phraselab.stats.pooling.scores import pool_counts
from phraselab.tables import write_table
from server.cli._options import CommandLine
from server.cli._reading import table_options, table_parameters

COLUMNS = ["phrase", "score", "low", "high", "shown", "chosen", "raw"]


@command()
@argument("file", type=Path, help="phrases with `shown` and `chosen` counts")
@option("--out", type=Path, required=True, metavar="FILE")
@option("--corpus", metavar="NAME", help="also draw on similar words and the predictors")
@option("--embedding-model", metavar="NAME_OR_FOLDER", help="also draw on a text encoder")
@option("--column", metavar="NAME", help="the column of phrases; by default the first")
@table_parameters
def run(options: CommandLine) -> dict[str, Any]:
    counts = read_counts(options.file, options.column, **table_options(options))
    terminal = terminal_run()
    phrases, profiles = counts[[]], None
    if options.corpus:
        phrases, profiles = _from_corpus(
            terminal.within(0, 0.7), options.corpus, list(counts.index)
        )
        terminal = terminal.within(0.7, 1)
    if options.embedding_model:
        reading, terminal = terminal.within(0, 0.9), terminal.within(0.9, 1)
        states = inner_states(list(counts.index), options.embedding_model, reading.progress)
        phrases = phrases.assign(**{EMBEDDING: states})
    pooled = pool_counts(phrases, counts["shown"], counts["chosen"], profiles, terminal.progress)
    table = counts.assign(raw=counts["chosen"] / counts["shown"])
    table[list(pooled)] = pooled.to_numpy()
    rows = table.round(6).reset_index()[COLUMNS].itertuples(index=False)
    write_table(options.out, COLUMNS, rows)
    return {
        "phrases": len(table),
        "interval_width": float((table["high"] - table["low"]).mean()),
        "converged": pooled.attrs.get("converged", True),
        "notes": counts.attrs["notes"],
    }


def _from_corpus(terminal: Run, name: str, texts: list[str]) -> tuple[pd.DataFrame, Profiles]:
    django.setup()
    from corpora.ingesting import open_store
    from corpora.library import find_corpus
    from corpora.locks import in_use
    from corpora.spaces.computing import ensure_space
    from phraselab.semantics.evidence import gather_evidence
    from server.database import migrate

    migrate()
    with in_use(corpus := find_corpus(name)):
        space = ensure_space(terminal.within(0, 0.5), corpus)
        return gather_evidence(space, open_store(corpus), texts, terminal.within(0.5, 1).progress)


def describe(result: dict[str, Any]) -> str:
    text = (
        "Pooled {phrases:,} phrases. Their 95% intervals are {interval_width:.2f} wide on average."
    )
    if not result["converged"]:
        text += " Pooling did not converge, so the scores and their intervals are approximate."
    return "\n".join([text.format(**result), *result["notes"]])
