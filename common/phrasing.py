"""Small pieces of the sentences that researchers read."""

import unicodedata


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 pair, 1,200 pairs."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(text: str) -> str:
    """A stimulus, short enough and on one line, for a message."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def plain(text: str) -> str:
    """A text without differences of case, spacing or the coding of accents, for comparing."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def skipped(repeated: int, known: int, noun: str) -> list[str]:
    """Notes on the rows of a file that were not added."""
    notes = []
    if repeated:
        notes.append(f"Skipped {counted(repeated, f'repeated {noun}')}.")
    if known:
        notes.append(f"Skipped {counted(known, noun)} that the study already has.")
    return notes


def listed(names: list[str]) -> str:
    """Names joined as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
