"""Which word of a phrase is the adjective, and what the two lemmas are. No NumPy here."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import orjson

from phraselab.atomic import replacing
from phraselab.corpus.tokenizer import normalise

Entries = dict[str, tuple[str, int]]  # a lower-case word's commonest lemma, and how common that is
_UNUSUAL_ORDER = 0.05  # the odds that a phrase was written against its adjective's order


@dataclass(frozen=True)
class WordOrder:
    """Whether adjectives usually follow their nouns, and the lemmas that do the opposite."""

    after: bool = False
    exceptions: frozenset[str] = frozenset()

    def follows(self, adjective: str) -> bool:
        """Whether the adjective with this lemma stands after its noun."""
        return self.after != (adjective.lower() in self.exceptions)

    def arrange(self, lemma: str, adjective: str, noun: str) -> tuple[str, str]:
        """Two words in the order that the adjective's `lemma` takes."""
        return (noun, adjective) if self.follows(lemma) else (adjective, noun)


@dataclass(frozen=True)
class PhraseReader:
    """A corpus's adjectives and nouns in all their forms. Without any, order alone decides."""

    order: WordOrder = WordOrder()
    adjectives: Entries = field(default_factory=dict)
    nouns: Entries = field(default_factory=dict)

    def split(self, text: str) -> tuple[str, str] | None:
        """The lemmas of the adjective and the noun, or None unless there are exactly two words."""
        words = normalise(text).lower().split()
        if len(words) != 2:
            return None
        adjective, noun = words[::-1] if self.order.after else words
        after = self.order.after
        if noun in self.adjectives and (
            self._weight(noun, adjective, not after) > self._weight(adjective, noun, after)
        ):
            adjective, noun = noun, adjective
        return _entry(self.adjectives, adjective)[0], _entry(self.nouns, noun)[0]

    def _weight(self, adjective: str, noun: str, after: bool) -> float:
        lemma, count = _entry(self.adjectives, adjective)
        usual = self.order.follows(lemma) == after
        return (count + 0.1) * (_entry(self.nouns, noun)[1] + 0.1) * (usual or _UNUSUAL_ORDER)

    def knows(self, text: str) -> bool:
        """Whether the text is one of the corpus's adjectives with one of its nouns."""
        pair = self.split(text)
        return pair is not None and pair[0] in self.adjectives and pair[1] in self.nouns

    def forms_of(self, lemmas: Collection[str]) -> set[str]:
        """Every word that is read as one of these lemmas."""
        entries = (*self.adjectives.items(), *self.nouns.items())
        return {word for word, (lemma, _) in entries if lemma in lemmas}

    def save(self, path: Path) -> None:
        """Write it as JSON, for `open_reader`."""
        with replacing(path) as partial:
            partial.write_bytes(orjson.dumps(self, default=sorted))


@lru_cache(maxsize=2)
def open_reader(path: Path, written_at: int) -> PhraseReader:
    """The reader that was saved at `path`. `written_at` tells a newer file from a cached one."""
    saved = orjson.loads(path.read_bytes())
    order = WordOrder(saved["order"]["after"], frozenset(saved["order"]["exceptions"]))
    return PhraseReader(order, saved["adjectives"], saved["nouns"])


def _entry(entries: Entries, word: str) -> tuple[str, int]:
    return entries.get(word, (word, 0))
