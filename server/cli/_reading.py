"""The options that say how a command's files are read."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from click import Choice, argument, option

from phraselab.corpus.settings import BUILT_IN, FORMATS, IngestSettings
from phraselab.tables import Table, read_table
from phraselab.tables.mapping import Field, apply_mapping, choose, names_of
from phraselab.tables.reading import read_further_table
from server.cli._options import CommandLine, together

# --encoding, which every command that reads text has.
encoding_option = option(
    "--encoding",
    default="auto",
    metavar="NAME",
    help="such as utf-8 or windows-1251; by default, recognised",
)


# The options of a command that reads a table.
table_parameters = together(
    encoding_option,
    option(
        "--header",
        type=Choice(["auto", "yes", "no"]),
        default="auto",
        help="whether the first row names the columns; by default, known by its names",
    ),
)


def table_options(options: CommandLine) -> dict[str, Any]:
    """A command's options for reading a table, as arguments of `read_table`."""
    return {"header": {"yes": True, "no": False}.get(options.header), "encoding": options.encoding}


# The options that `corpus add` and `corpus preview` share.
reading_parameters = together(
    argument(
        "paths",
        nargs=-1,
        required=True,
        type=Path,
        metavar="PATH...",
        help="files, folders and archives",
    ),
    option(
        "--format", type=Choice(FORMATS), default="auto", help="by default, recognised file by file"
    ),
    encoding_option,
    option("--columns", default="", metavar="NAMES", help="of a vertical, as in word,_,lemma,tag"),
    option("--tagger", default=BUILT_IN, help="for plain text: a spaCy pipeline's name or folder"),
    option("--adjective-after-noun", is_flag=True, help="always; by default the order is learnt"),
    option(
        "--adjective-tags", default="", metavar="PATTERNS", help="for an unknown tagset: 'ADJ*'"
    ),
    option("--noun-tags", default="", metavar="PATTERNS", help="likewise, for common nouns"),
)


def reading_settings(options: CommandLine) -> IngestSettings:
    """A command's options for reading a corpus, as its settings."""
    names = [setting.name for setting in fields(IngestSettings) if setting.name in vars(options)]
    return IngestSettings(**{name: getattr(options, name) for name in names})


class Tables:
    """Reads a command's tables as its options say, and collects the notes on how each was read."""

    def __init__(self, options: CommandLine) -> None:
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
