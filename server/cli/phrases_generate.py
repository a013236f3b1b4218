"""`phrases generate`: sample adjective-noun phrases that never occur in a corpus."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from corpora.library import find_corpus
from corpora.models import Corpus
from corpora.unattested import generate
from jobs.run import terminal_run
from phraselab.design.phrase_settings import PhraseSettings
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.tables import write_table
from phraselab.tables.mapping import Field
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine
from server.cli._reading import Tables, table_parameters

DEFAULT = PhraseSettings()
COLUMNS = ["phrase", "adjective", "noun", "expected_count"]
WORDS = Field("word", "Word", position=0)
WORD_COLUMNS = ["word", "role", "frequency", "sensitive", "struck"]


@command()
@argument("corpus")
@option("--count", type=int, default=DEFAULT.count, metavar="N")
@option("--out", type=Path, required=True, metavar="FILE")
@option("--seed", type=int, default=DEFAULT.seed)
@option("--adjectives", type=int, default=DEFAULT.adjectives, metavar="N", help="the list's size")
@option("--nouns", type=int, default=DEFAULT.nouns, metavar="N", help="the list's size")
@option("--strike", type=Path, metavar="FILE", help="words and phrases to leave out, one a line")
@option("--sensitive", type=Path, metavar="FILE", help="replaces the list of sensitive words")
@option("--veto", multiple=True, metavar="CORPUS", help="its phrases are out too")
@option("--words-out", type=Path, metavar="FILE", help="also write the word lists, for review")
@table_parameters
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    tables = Tables(options)
    settings = PhraseSettings(
        count=options.count,
        seed=options.seed,
        adjectives=options.adjectives,
        nouns=options.nouns,
        struck=tables.listed(options.strike, WORDS) if options.strike else (),
        sensitive=tables.listed(options.sensitive, WORDS) if options.sensitive else SENSITIVE_WORDS,
    )
    veto = [find_corpus(name) for name in options.veto]
    made = generate(terminal_run(), corpus, settings, veto)
    write_table(options.out, COLUMNS, ([row[c] for c in COLUMNS] for row in made["phrases"]))
    if options.words_out:
        rows = (
            (word["text"], role, word["frequency"], word["sensitive"], word["struck"])
            for role in ("adjective", "noun")
            for word in made[f"{role}s"]
        )
        write_table(options.words_out, WORD_COLUMNS, rows)
    made["notes"] = [*tables.notes, *made["notes"]]
    sizes = {name: len(made[name]) for name in ("phrases", "adjectives", "nouns")}
    return sizes | {name: made[name] for name in ("available", "vetoed", "without_forms", "notes")}


def describe(result: dict[str, Any]) -> str:
    drawn = (
        "Wrote {phrases:,} of the {available:,} unattested pairs "
        "of {adjectives:,} adjectives and {nouns:,} nouns."
    )
    return "\n".join([drawn.format(**result), *result["notes"]])
