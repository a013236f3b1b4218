"""A typed phrase, answered in the side process. No Django here."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phraselab.corpus.store import Shard, TokenStore
from phraselab.semantics.explore import describe_phrase
from phraselab.semantics.predicted import predict
from phraselab.semantics.space import Space
from phraselab.stats.prediction import Predictor


class _MappedStore(TokenStore):
    """Keeps its first shards mapped, which halves a look-up. Each holds three files open."""

    KEPT = 40

    @cached_property
    def _kept(self) -> list[Shard]:
        return [TokenStore.shard(self, index) for index in range(min(self.shard_count, self.KEPT))]

    def shard(self, index: int) -> Shard:
        return self._kept[index] if index < self.KEPT else super().shard(index)


@lru_cache(maxsize=3)
def _opened(store_folder: Path, space_folder: Path, built_at: str) -> tuple[Space, TokenStore]:
    return Space.open(space_folder), _MappedStore.open(store_folder)


def look_up(
    store_folder: Path, space_folder: Path, built_at: str, text: str, models: dict[str, Path]
) -> dict[str, Any]:
    """`describe_phrase`, with the score that each of `models` predicts under `predicted`."""
    space, store = _opened(store_folder, space_folder, built_at)
    found = describe_phrase(space, store, text)
    found["predicted"] = {}
    for name, folder in models.items():
        row = {predictor["name"]: predictor["value"] for predictor in found["predictors"]}
        predictor = Predictor.open(folder)
        (score,) = predict(predictor, store, pd.DataFrame([row | {"phrase": text}]))
        low, high = predictor.limits
        value = None if np.isnan(score) else float(score)
        found["predicted"][name] = {"score": value, "lowest": low, "highest": high}
    return found
