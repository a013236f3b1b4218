"""The only marks that a stimulus knows: *italic* and **bold**. All else is plain text."""

import re

_TAGS = {"*": "em", "**": "strong"}
# Stars count only around words on one line, so "*Who did you wonder" and "2 * 3" keep theirs.
_MARKED = re.compile(r"\\(\*)|(\*\*?)([^\s*](?:[^*\n]*[^\s*\\])?)\2")


def runs(text: str) -> list[tuple[str, str]]:
    """The text in pieces, each with its tag: "", "em" or "strong". \\* is a plain star."""
    pieces, done = [], 0
    for found in _MARKED.finditer(text):
        star, marks, words = found.groups()
        pieces += [(text[done : found.start()], ""), (star or words, _TAGS.get(marks, ""))]
        done = found.end()
    return [piece for piece in [*pieces, (text[done:], "")] if piece[0]]
