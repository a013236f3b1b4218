"""How tokens were written, where the file says: what had no space, and what was contracted."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus.tokenizer import spaced
from phraselab.storage import ArrayFolder, FolderWriter


@dataclass(frozen=True)
class Spelling:
    """The spelling of a run of tokens. "au" is a contraction of the tokens "à" and "le"."""

    glued: np.ndarray  # whether no space follows each token; empty if the file does not say
    spans: np.ndarray  # each contraction's first token, and the token after its last
    contractions: pa.Array

    def save(self, writer: FolderWriter, prefix: str = "") -> None:
        """Add the spelling to a folder, under names that start with `prefix`."""
        writer.array(f"{prefix}glued", self.glued)
        writer.array(f"{prefix}spans", self.spans)
        writer.strings(f"{prefix}contractions", self.contractions)

    @classmethod
    def open(cls, arrays: ArrayFolder, prefix: str = "") -> "Spelling | None":
        """What `save` stored, or None if the files said nothing of their spelling."""
        if not arrays.has(f"{prefix}glued"):
            return None
        glued, spans = arrays.array(f"{prefix}glued"), arrays.array(f"{prefix}spans")
        return cls(glued, spans, arrays.strings(f"{prefix}contractions"))

    def count_contractions(self, readings: pa.Array, ids: np.ndarray) -> Counter[str]:
        """How often each stands for which tokens, keyed "au<TAB>à<TAB>le" in lower case."""
        firsts, afters = self.spans.reshape(2, -1)
        counts = Counter[str]()
        for length in np.unique(afters - firsts).tolist():
            at = np.flatnonzero((afters - firsts == length) & (afters <= len(ids)))
            parts = (readings.take(ids[firsts[at] + n]) for n in range(length))
            forms = (pc.list_element(pc.split_pattern(part, "\t"), 0) for part in parts)
            keys = pc.binary_join_element_wise(self.contractions.take(at), *forms, "\t")
            counts.update(pc.utf8_lower(keys).to_pylist())
        return counts


def as_written(forms: list[str], start: int, spelling: Spelling | None) -> list[str]:
    """A sentence's tokens, from position `start`, each with the space that stood before it.

    A contraction takes the place of its first token, and its other tokens are empty.
    """
    if spelling is None:
        return spaced(forms)
    forms = list(forms)
    firsts, afters = spelling.spans.reshape(2, -1)
    for at in range(*np.searchsorted(firsts, np.array([start, start + len(forms)], firsts.dtype))):
        first, after = firsts[at] - start, min(afters[at] - start, len(forms))
        forms[first:after] = [spelling.contractions[at].as_py()] + [""] * (after - first - 1)
    if len(spelling.glued):
        follows = [True, *spelling.glued[start : start + len(forms) - 1]]
        return [" " * bool(f and not glued) + f for f, glued in zip(forms, follows, strict=True)]
    printed = iter(spaced(list(filter(None, forms))))
    return [form and next(printed) for form in forms]
