"""Simulated studies of pairs with ties, answered by people who differ and by a model."""

import numpy as np
import pandas as pd

from phraselab.stats.judge_agreement import agreement


def judged_study(
    chance: np.random.Generator, prompts: int, per_prompt: int, annotators: int, overlap: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """People's answers and the model's. Prompts differ in clarity; people in care and in ties."""
    items = prompts * per_prompt
    prompt = np.arange(items) // per_prompt
    gap = chance.normal(size=items) * chance.lognormal(0, 0.5, prompts)[prompt]
    item = np.repeat(np.arange(items), overlap)
    first = np.repeat(chance.integers(annotators, size=items), overlap)
    person = chance.permutation(annotators)[(first + np.arange(len(item)) % overlap) % annotators]
    care, margin = chance.uniform(0.2, 2, annotators), chance.uniform(0, 1.2, annotators)
    felt = gap[item] * care[person] + chance.normal(size=len(item))
    value = (np.sign(felt) * (abs(felt) > margin[person])).astype(int)
    people = pd.DataFrame(
        {"item": item, "annotator": person, "cluster": prompt[item], "value": value}
    )
    said = np.sign(gap + chance.normal(size=(2, items))).astype(int).ravel()
    return people, pd.DataFrame({"item": np.tile(np.arange(items), 2), "value": said})


def true_agreement() -> dict[str, float]:
    """The figures in a study so large that they are all but exact."""
    found = agreement(*judged_study(np.random.default_rng(0), 300_000, 1, 300_000, 2))
    return {name: figure["estimate"] for name, figure in found.items() if figure}
