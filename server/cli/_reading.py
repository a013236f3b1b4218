"""The options that say how a command's files are read."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from phraselab.corpus.settings import BUILT_IN, FORMATS, IngestSettings
from phraselab.tables import Table, read_table
from phraselab.tables.mapping import Field, apply_mapping, choose, names_of
from phraselab.tables.reading import read_further_table


def add_encoding_argument(parser: ArgumentParser) -> None:
    """Add --encoding, which every command that reads text has."""
    about = "such as utf-8 or windows-1251; by default, recognised"
    parser.add_argument("--encoding", default="auto", metavar="NAME", help=about)


def add_table_arguments(parser: ArgumentParser) -> None:
    """Add the options of a command that reads a table."""
    add_encoding_argument(parser)
    about = "whether the first row names the columns; by default, known by its names"
    parser.add_argument("--header", choices=["auto", "yes", "no"], default="auto", help=about)


def table_options(options: Namespace) -> dict[str, Any]:
    """Those options, as arguments of `read_table`."""
    return {"header": {"yes": True, "no": False}.get(options.header), "encoding": options.encoding}


def add_reading_arguments(parser: ArgumentParser) -> None:
    """Add the options that `corpus add` and `corpus preview` share."""
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="files, folders and archives")
    add("--format", choices=FORMATS, default="auto", help="by default, recognised file by file")
    add_encoding_argument(parser)
    add("--columns", default="", metavar="NAMES", help="of a vertical, as in word,_,lemma,tag")
    add("--tagger", default=BUILT_IN, help="for plain text: a spaCy pipeline's name or folder")
    add("--adjective-after-noun", action="store_true", help="as in 'vino rosso'")
    add("--adjective-tags", default="", metavar="PATTERNS", help="for an unknown tagset: 'ADJ*'")
    add("--noun-tags", default="", metavar="PATTERNS", help="likewise, for common nouns")


def reading_settings(options: Namespace) -> IngestSettings:
    """Those options, as the settings of a corpus."""
    names = [setting.name for setting in fields(IngestSettings) if setting.name in options]
    return IngestSettings(**{name: getattr(options, name) for name in names})


class Tables:
    """Reads a command's tables as its options say, and collects the notes on how each was read."""

    def __init__(self, options: Namespace) -> None:
        self.options = table_options(options)
        self.notes: list[str] = []
        self.is_first = True

    def read(self, path: Path, expect: Collection[str]) -> Table:
        """A file under its own column names."""
        read = read_table if self.is_first else read_further_table
        table, self.is_first = read(path, expect=expect, **self.options), False
        self.notes += table.notes
        return table

    def mapped(
        self, path: Path, fields: Sequence[Field], column: str | None = None, others: bool = False
    ) -> Table:
        """A file under the fields' names. `column` names or numbers the first field's."""
        table = self.read(path, [*names_of(fields), column or ""])
        return apply_mapping(table, fields, choose(table, fields[0], column), others=others)

    def listed(self, path: Path, field: Field, column: str | None = None) -> list[str]:
        """The texts in a file's one column of interest."""
        return self.mapped(path, [field], column).text(field.name)
