"""What a semantic space is built with. Light enough for the web process to import."""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any

from phraselab.errors import InputError

PAPER_TOKENS = 2_800_000_000
FULL_SIZE_TOKENS = 20_000_000  # from here on a corpus supports the paper's dimensions
DIRECTIONS = ("noun", "adjective")
# These mean nothing for vectors that come from a file.
COUNTING = ("word_threshold", "phrase_threshold", "columns", "skipped", "dimensions", "svd_power")


def _setting(default: Any, label: str, low: float, high: float, about: str) -> Any:
    return field(default=default, metadata={"label": label, "range": (low, high), "help": about})


@dataclass(frozen=True)
class SpaceSettings:
    """The paper's values, but for `svd_power`. None is the paper's, scaled to the corpus."""

    adjectives: int = _setting(4000, "Adjectives", 1, 20_000, "Rows for the most frequent ones.")
    nouns: int = _setting(8000, "Nouns", 1, 30_000, "Rows for the most frequent ones.")
    phrases: int = _setting(120_000, "Phrases", 0, 300_000, "Rows for the most frequent ones.")
    word_threshold: int = _setting(
        5, "Word threshold", 1, 10**6, "Occurrences that a word needs for a vector."
    )
    phrase_threshold: int | None = _setting(
        None, "Phrase threshold", 1, 10**6, "Occurrences that a phrase needs. The paper: 100."
    )
    columns: int = _setting(10_000, "Context words", 2, 20_000, "The most frequent content lemmas.")
    skipped: int | None = _setting(
        None, "Skipped context words", 0, 10_000, "The very commonest. The paper: 300."
    )
    dimensions: int | None = _setting(None, "Dimensions", 2, 2000, "After SVD. The paper: 600.")
    svd_power: float = _setting(
        0.25, "SVD row weight", 0, 1, "A word counts by its length to this power. The paper: 1."
    )
    adjective_weight: float = _setting(
        0.3, "Adjective weight", 0, 1, "In weighted addition; the noun has the rest."
    )
    stretch: float = _setting(20.0, "Dilation λ", 1, 1000, "How far dilation stretches.")
    towards: str = field(
        default="noun",
        metadata={"label": "Dilate towards", "help": "The word that gives the direction."},
    )
    lf_examples: int = _setting(
        3, "Lexical function examples", 2, 10_000, "Phrase rows that an adjective needs."
    )
    neighbours: int = _setting(10, "Neighbours", 1, 100, "For DENSITY and isolation.")
    partners: int = _setting(20, "Partners", 1, 200, "The most frequent ones, for THEMEFIT.")
    tune: bool = field(
        default=False,
        metadata={
            "label": "Tune the compositions",
            "help": "Choose the adjective weight and the dilation on held-out phrases.",
        },
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, limits = getattr(self, setting.name), setting.metadata.get("range")
            if limits and value is not None and not limits[0] <= value <= limits[1]:
                raise InputError(
                    f"{setting.metadata['label']} must be between {limits[0]:,} and "
                    f"{limits[1]:,}, not {value:,}."
                )
        if self.towards not in DIRECTIONS:
            raise InputError(f"Dilate towards the noun or the adjective, not '{self.towards}'.")

    def scaled(self, tokens: int) -> "SpaceSettings":
        """Fills in what was left open. Sizes shrink with the square root of the corpus's."""
        size = min(1, math.sqrt(tokens / FULL_SIZE_TOKENS))
        scaled: dict[str, Any] = {
            "dimensions": max(10, round(600 * size)),
            "skipped": round(300 * size),
            "phrase_threshold": max(2, round(100 * min(1, math.sqrt(tokens / PAPER_TOKENS)))),
        }
        return replace(self, **{k: v for k, v in scaled.items() if getattr(self, k) is None})


def departures(asked: SpaceSettings, reached: dict[str, int], tokens: int) -> list[str]:
    """Says which sizes the corpus was too small for, and whether the SVD is the paper's."""
    paper = asked.scaled(PAPER_TOKENS)
    labels = {setting.name: setting.metadata["label"].lower() for setting in fields(asked)}
    smaller = [
        f"{labels[name]} {value:,} instead of {getattr(paper, name):,}"
        for name, value in reached.items()
        if value < getattr(paper, name)
    ]
    notes = [f"Scaled down for {tokens:,} tokens: {'; '.join(smaller)}."] if smaller else []
    if asked.svd_power < 1:
        notes.append(
            f"The SVD row weight is {asked.svd_power:g}, which serves rarer words better than "
            "the paper's 1."
        )
    return notes
