"""The options that `corpus add` and `corpus preview` share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from phraselab.corpus.settings import BUILT_IN, FORMATS, IngestSettings


def add_reading_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="files, folders and archives")
    add("--format", choices=FORMATS, default="auto", help="by default, recognised file by file")
    add("--encoding", default="auto", help="such as utf-8 or latin-1; by default, recognised")
    add("--tagger", default=BUILT_IN, help="for plain text: a spaCy pipeline's name or folder")
    add("--adjective-after-noun", action="store_true", help="as in 'vino rosso'")
    add("--adjective-tags", default="", metavar="PATTERNS", help="for an unknown tagset: 'ADJ*'")
    add("--noun-tags", default="", metavar="PATTERNS", help="likewise, for common nouns")


def reading_settings(options: Namespace) -> IngestSettings:
    names = ("format", "encoding", "tagger", "adjective_after_noun", "adjective_tags", "noun_tags")
    return IngestSettings(**{name: getattr(options, name) for name in names})
