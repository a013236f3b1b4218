"""PCIbex's results file, whose comments name the columns of the rows that follow them."""

import re
from collections.abc import Iterator

from phraselab.errors import InputError

_MARK = re.compile(r"^# Columns below this comment are as follows:", re.MULTILINE)
_COLUMN = re.compile(r"# (\d+)\. (.*?)\.?")


def is_pcibex(text: str) -> bool:
    """Whether the text opens with the comments of Ibex or PCIbex."""
    return text.startswith("#") and bool(_MARK.search(text, 0, 5000))


def pcibex_records(text: str, name: str) -> Iterator[dict[str, str]]:
    """A record for each line; an empty one for a comment, so that rows keep their numbers."""
    columns: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip("\r")
        if declared := _COLUMN.fullmatch(line):  # columns before it stay as they were
            columns[int(declared[1]) - 1 :] = [declared[2]]
        elif line.startswith("# Line 1:"):
            raise InputError(
                f"{name}, row {number}: these Ibex results take several lines for one trial. "
                "Save them as a table with one header, for example with read.pcibex in R."
            )
        cells = [] if line.startswith("#") else line.split(",")
        if any(cells[len(columns) :]):
            raise InputError(
                f"{name}, row {number}: it has more cells than the {len(columns)} columns "
                "that PCIbex's comments name."
            )
        decoded = (cell.replace("%2C", ",").replace("%0A", "\n") for cell in cells)
        yield dict(zip(columns, decoded, strict=False))
