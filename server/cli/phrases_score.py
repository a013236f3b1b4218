"""`phrases score`: compute every predictor for a list of phrases."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from corpora.models import Corpus
from corpora.spaces.computing import score
from corpora.spaces.score_sets import FIELDS, PHRASE, Judged, judged_rows
from jobs.run import terminal_run
from phraselab.errors import InputError
from phraselab.semantics import neural
from phraselab.tables import write_table
from phraselab.tables.mapping import apply_mapping, names_of
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine
from server.cli._reading import Tables, table_parameters


@command()
@argument("corpus")
@argument("file", type=Path)
@option("--out", type=Path, required=True, metavar="FILE")
@option("--column", metavar="NAME", help="the column of phrases; by default the first")
@option("--train", type=Path, metavar="FILE", help="phrases with a score: adds `predicted`")
@option("--language-model", metavar="NAME_OR_FOLDER", help="a causal model: adds `surprisal`")
@option("--embedding-model", metavar="NAME_OR_FOLDER", help="a text encoder, to improve --train")
@table_parameters
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    terminal = terminal_run()
    tables = Tables(options)
    phrases = tables.listed(options.file, PHRASE, options.column)
    judged = _judged(tables, options.train, options.column) if options.train else None
    surprisal = embedded = None
    if options.embedding_model:
        if not judged:
            raise InputError("--embedding-model needs --train, with some scored phrases.")
        texts = [*phrases, *(row[0] for row in judged)]
        states = neural.inner_states(
            texts, options.embedding_model, terminal.within(0, 0.7).progress
        )
        embedded, terminal = dict(zip(texts, states, strict=True)), terminal.within(0.7, 1)
    if options.language_model:  # first, since a wrong name should not cost a whole run
        surprisal = neural.surprisal(
            phrases, options.language_model, terminal.within(0, 0.5).progress
        )
        terminal = terminal.within(0.5, 1)
    table = score(terminal, corpus, phrases, judged, embedded)
    if surprisal is not None:
        table.insert(table.shape[1] - 1, "surprisal", surprisal)
    write_table(options.out, list(table.columns), table.itertuples(index=False))
    return {
        "phrases": len(table),
        "covered": int(table["cosine_dil"].notna().sum()),
        "with_lf": int(table["cosine_lf"].notna().sum()),
        "incomplete": int((table["notes"] != "").sum()),
        "notes": tables.notes,
    }


def _judged(tables: Tables, path: Path, column: str | None) -> list[Judged]:
    table = tables.read(path, [*names_of(FIELDS), column or ""])
    chosen = {"phrase": column} if column and table.has(column) else {}
    return judged_rows(apply_mapping(table, FIELDS, chosen))


def describe(result: dict[str, Any]) -> str:
    text = "Scored {phrases:,} phrases: {covered:,} have vectors, {with_lf:,} a lexical function."
    if result["incomplete"]:
        text += " For {incomplete:,}, the notes column says why some predictors are empty."
    return "\n".join([text.format(**result), *result["notes"]])
