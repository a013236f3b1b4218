"""The settings for drawing adjective-noun phrases from a corpus, with their limits."""

from collections.abc import Collection
from dataclasses import dataclass

from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.errors import InputError

MOST_WORDS = {"adjectives": 3_000, "nouns": 15_000}
MOST_PHRASES = 1_000_000


@dataclass(frozen=True)
class PhraseSettings:
    """The sizes of the word lists are Vecchi et al.'s; a small corpus gives shorter lists."""

    count: int = 25_000
    seed: int = 0
    adjectives: int = 700
    nouns: int = 4_000
    struck: Collection[str] = ()  # words or whole phrases
    sensitive: Collection[str] = SENSITIVE_WORDS

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_PHRASES:
            raise InputError(f"The number of phrases must be from 1 to {MOST_PHRASES:,}.")
        for name, most in MOST_WORDS.items():
            if not 1 <= getattr(self, name) <= most:
                raise InputError(f"The number of {name} must be from 1 to {most:,}.")


def folded(texts: Collection[str]) -> set[str]:
    """The texts in lower case and with single spaces, for comparing them."""
    return {" ".join(text.lower().split()) for text in texts}
