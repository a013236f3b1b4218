from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from corpora.library import find_corpus
from corpora.models import Corpus
from corpora.phrases_work import generate
from jobs.run import terminal_run
from phraselab.design.phrase_settings import PhraseSettings
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.tables import write_table
from phraselab.tables.mapping import Field
from server.cli._corpus import on_corpus
from server.cli._reading import Tables, add_table_arguments

HELP = "Sample adjective-noun phrases that never occur in a corpus"
COLUMNS = ["phrase", "adjective", "noun", "expected_count"]
WORDS = Field("word", "Word", position=0)
WORD_COLUMNS = ["word", "role", "frequency", "sensitive", "struck"]


def add_arguments(parser: ArgumentParser) -> None:
    add, default = parser.add_argument, PhraseSettings()
    add("corpus", metavar="CORPUS")
    add("--count", type=int, default=default.count, metavar="N")
    add("--out", type=Path, required=True, metavar="FILE")
    add("--seed", type=int, default=default.seed)
    add("--adjectives", type=int, default=default.adjectives, metavar="N", help="the list's size")
    add("--nouns", type=int, default=default.nouns, metavar="N", help="the list's size")
    add("--strike", type=Path, metavar="FILE", help="words and phrases to leave out, one a line")
    add("--sensitive", type=Path, metavar="FILE", help="replaces the list of sensitive words")
    add("--veto", action="append", default=[], metavar="CORPUS", help="its phrases are out too")
    add("--words-out", type=Path, metavar="FILE", help="also write the word lists, for review")
    add_table_arguments(parser)


@on_corpus
def run(options: Namespace, corpus: Corpus) -> dict[str, Any]:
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
    return sizes | {name: made[name] for name in ("available", "vetoed", "notes")}


def describe(result: dict[str, Any]) -> str:
    drawn = (
        "Wrote {phrases:,} of the {available:,} unattested pairs "
        "of {adjectives:,} adjectives and {nouns:,} nouns."
    )
    return "\n".join([drawn.format(**result), *result["notes"]])
