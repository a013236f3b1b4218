"""`sentences generate`: choose source sentences and their candidates for a rank-two study."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from common.templatetags.workbench import percent
from corpora.models import Corpus
from corpora.sentences.computing import generate
from jobs.run import terminal_run
from phraselab.design.candidate_sets import COLUMNS, to_rows
from phraselab.errors import InputError
from phraselab.semantics.sentences.uploaded import COLUMN_NAMES, OwnMethod, read_method
from phraselab.tables import write_table
from phraselab.tables.mapping import Field
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine
from server.cli._reading import Tables, table_parameters

SENTENCES = Field("sentence", "Sentence", aliases=["text"], position=0)
LEMMAS = Field("lemma", "Lemma", aliases=["word"], position=0)


@command()
@argument("corpus")
@option("--out", type=Path, required=True, metavar="FILE")
@option("--size", type=int, default=1000, metavar="N", help="sentences in the pool (1000)")
@option("--keep", type=float, default=0.5, metavar="SHARE", help="of the sources (0.5)")
@option("--seed", type=int, default=0, metavar="N", help="for the random controls (0)")
@option("--register", type=Path, metavar="FILE", help="lemmas, in place of the proposed ones")
@option("--pool", type=Path, metavar="FILE", help="sentences, in place of the corpus's")
@option("--strike", type=Path, metavar="FILE", help="sentences to leave out")
@option("--pool-out", type=Path, metavar="FILE", help="also write the pool")
@option("--method", multiple=True, metavar="NAME=FILE", help="your scores or choices")
@option("--embedding-model", default="", metavar="NAME_OR_FOLDER", help="adds `embedding`")
@table_parameters
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    if options.register and options.pool:
        raise InputError("Give --register or --pool, not both.")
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
        own_methods=[_own_method(tables, entry) for entry in options.method],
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


def _own_method(tables: Tables, entry: str) -> OwnMethod:
    name, _, path = entry.partition("=")
    if not path:
        raise InputError(f"--method takes NAME=FILE, not “{entry}”.")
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
