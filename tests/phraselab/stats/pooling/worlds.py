"""Simulated phrases whose truth is known."""

import numpy as np
import pandas as pd
from scipy.special import expit


class Similar:
    """Word profiles in which a phrase is good if its two words' vectors agree."""

    def __init__(self, adjectives=40, nouns=120):
        random = np.random.default_rng(0)
        self.adjectives = [f"a{n}" for n in range(adjectives)]
        self.nouns = [f"n{n}" for n in range(nouns)]
        rows = random.normal(size=(adjectives + nouns, 4)).astype(np.float32)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        self.table = dict(zip(self.adjectives + self.nouns, rows, strict=True))

    def vectors(self, words):
        return np.array([self.table.get(word, np.zeros(4, np.float32)) for word in words])

    def describe(self, adjectives, nouns):
        return {}

    def phrases(self, count):
        """An empty table indexed by phrase, and each phrase's chance of being chosen."""
        random = np.random.default_rng(1)
        every = [(a, n) for a in self.adjectives for n in self.nouns]
        pairs = [every[n] for n in random.choice(len(every), count, replace=False)]
        fit = np.array([self.table[a] @ self.table[n] for a, n in pairs])
        chance = expit(2 * fit + random.normal(0, 0.4, count))
        return pd.DataFrame(index=[" ".join(pair) for pair in pairs]), chance


def ready_made(fixed, swaps=0, side_bias=0, pairs=60, answers=20):
    """Pairs whose good phrase leads by 2 log-odds. In a `fixed` share of them it is on the left,
    but for a share of `swaps`; the rest alternate."""
    random = np.random.default_rng(0)
    pair, turn = np.divmod(np.arange(pairs * answers), answers)
    swapped = np.where(
        pair < fixed * pairs, (turn + pair) % answers < swaps * answers, (turn + pair) % 2 == 1
    )
    good, bad = ([f"{kind} sentence number {n}" for n in pair] for kind in ("good", "bad"))
    lead = np.where(swapped, 2, -2) + side_bias
    judgments = {
        "annotator": turn,
        "left": np.where(swapped, bad, good),
        "right": np.where(swapped, good, bad),
        "chose_right": random.random(len(pair)) < expit(lead),
    }
    return pd.DataFrame(judgments), pd.DataFrame(index=sorted({*good, *bad}))
