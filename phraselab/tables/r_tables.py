"""What R's write.table and write.csv do differently: bare NA, backslashes and row names."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from phraselab.tables.layout import SAMPLE_ROWS

_NAME = r'"[^"\r\n]*"'
# A line of quoted names, or one name above the first row's. The group is the separator.
QUOTED_NAMES = re.compile(rf'{_NAME}(?:([ ,;\t]){_NAME}(?:\1{_NAME})*\r?\n|\r?\n"1"([ ,;\t]))')


def quotes_text(text: str) -> bool:
    """Whether the file's writer quoted words, so that a bare NA is not one."""
    return '"' in text and bool(QUOTED_NAMES.match(text) or '"NA"' in text)


def without_bare_na(text: str, separator: str) -> str:
    """Turn each NA outside quotes into NUL, which keeps the cell's place and is tidied away."""
    edge = re.escape(separator) + r"\r\n"
    bare = re.compile(rf"NA(?<=[{edge}]NA)(?![^{edge}])")
    if not bare.search(text):
        return text
    parts = text.split('"')
    parts[::2] = bare.sub("\0", '"'.join(parts[::2])).split('"')
    return '"'.join(parts)


def without_row_names(rows: Iterator[list[str]], *, quoted: bool) -> Iterator[list[str]]:
    """Drop the first cell of each row if the header, as R writes it, has no name for it."""
    top = list(islice(rows, SAMPLE_ROWS))
    data = [row for row in top[1:] if row]
    is_named = (
        bool(data)
        and all(len(row) == len(top[0]) + 1 for row in data)
        and any(row[-1] for row in data)  # not a separator at the end of each line
        and len({row[0] for row in data}) == len(data)
        and (quoted or [row[0] for row in data] == [str(n + 1) for n in range(len(data))])
    )
    if not is_named:
        return chain(top, rows)
    return chain(top[:1], (row[1:] for row in chain(top[1:], rows)))
