"""Project Gutenberg's books, without the notices before them and the licence after them."""

import re
from collections.abc import Iterable, Iterator

_MARK = re.compile(
    r"^(?:\*\*\* ?(?P<start>START)|\*\*\* ?END|End) OF (?:TH(?:E|IS) )?PROJECT GUTENBERG"
    r"(?(start)(?:[^*]{0,300}\*\*\*)?).*",  # a long title wraps
    re.MULTILINE | re.IGNORECASE,
)


def is_gutenberg(text: str) -> bool:
    """Whether the start of a file has the line with which a book begins."""
    return "***" in text and any(mark["start"] for mark in _MARK.finditer(text))


def books_only(blocks: Iterable[str]) -> Iterator[str]:
    """What stands between each start line and end line, in blocks that hold whole lines."""
    in_book = False
    for block in blocks:
        kept, since = [], 0
        for mark in _MARK.finditer(block):
            if in_book:
                kept.append(block[since : mark.start()] + "\n\n")
            in_book, since = bool(mark["start"]), mark.end()
        yield "".join(kept) + (block[since:] if in_book else "")
