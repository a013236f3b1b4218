from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from common.templatetags.workbench import percent
from corpora.models import Corpus
from corpora.sentences.work import generate
from jobs.run import terminal_run
from phraselab.design.candidate_sets import COLUMNS, to_rows
from phraselab.errors import InputError
from phraselab.semantics.sentences.uploaded import COLUMN_NAMES, OwnMethod, read_method
from phraselab.tables import write_table
from phraselab.tables.mapping import Field
from server.cli._corpus import on_corpus
from server.cli._reading import Tables, add_table_arguments

HELP = "Choose source sentences and their candidates for a rank-two study"
SENTENCES = Field("sentence", "Sentence", aliases=["text"], position=0)
LEMMAS = Field("lemma", "Lemma", aliases=["word"], position=0)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", metavar="CORPUS")
    add("--out", type=Path, required=True, metavar="FILE")
    add("--size", type=int, default=1000, metavar="N", help="sentences in the pool (1000)")
    add("--keep", type=float, default=0.5, metavar="SHARE", help="of the sources (0.5)")
    add("--seed", type=int, default=0, metavar="N", help="for the random controls (0)")
    origin = parser.add_mutually_exclusive_group().add_argument
    origin("--register", type=Path, metavar="FILE", help="lemmas, in place of the proposed ones")
    origin("--pool", type=Path, metavar="FILE", help="sentences, in place of the corpus's")
    add("--strike", type=Path, metavar="FILE", help="sentences to leave out")
    add("--pool-out", type=Path, metavar="FILE", help="also write the pool")
    add("--method", action="append", default=[], metavar="NAME=FILE", help="your scores or choices")
    add("--embedding-model", default="", metavar="NAME_OR_FOLDER", help="adds `embedding`")
    add_table_arguments(parser)


@on_corpus
def run(options: Namespace, corpus: Corpus) -> dict[str, Any]:
    tables = Tables(options)
    made = generate(
        terminal_run(),
        corpus,
        register=_listed(tables, options.register, LEMMAS),
        pool=_listed(tables, options.pool, SENTENCES),
        size=options.size,
        keep=options.keep,
        seed=options.seed,
        struck=_listed(tables, options.strike, SENTENCES) or (),
        own_methods=[_own_method(tables, argument) for argument in options.method],
        neural_model=options.embedding_model,
    )
    rows = to_rows(made.sets)
    write_table(options.out, COLUMNS, rows)
    if options.pool_out:
        write_table(options.pool_out, [SENTENCES.name], ([text] for text in made.pool))
    notes = [*tables.notes, *made.provenance["notes"]]
    return made.provenance | {"candidates": len(rows), "notes": notes}


def _listed(tables: Tables, path: Path | None, field: Field) -> list[str] | None:
    return tables.listed(path, field) if path else None


def _own_method(tables: Tables, argument: str) -> OwnMethod:
    name, _, path = argument.partition("=")
    if not path:
        raise InputError(f"--method takes NAME=FILE, not “{argument}”.")
    return read_method(name, tables.read(Path(path), COLUMN_NAMES))


def describe(result: dict[str, Any]) -> str:
    lines = [
        "Kept {sources:,} sources with {candidates:,} candidates, from a pool of {pool:,}.".format(
            **result
        ),
        *result["notes"],
        "Agreement between methods, before and after keeping the best sources:",
    ]
    lines += [
        f"  {pair['first'] + ', ' + pair['second']:<24}"
        f"{percent(pair['before'], 1):>7}{percent(pair['after'], 1):>7}"
        for pair in result["agreement"]
    ]
    return "\n".join(lines)
