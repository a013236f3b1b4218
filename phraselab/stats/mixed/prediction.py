"""A fit's predictions, for its own rows or for new ones."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from phraselab.formula.calls import columns_in, level_name
from phraselab.formula.mixed import RandomTerm
from phraselab.stats.mixed.coding import Coding
from phraselab.stats.mixed.columns import Categories, Columns
from phraselab.stats.mixed.design import combined_levels, effect_title
from phraselab.stats.mixed.expressions import Evaluator
from phraselab.stats.mixed.frame import defined_on
from phraselab.stats.mixed.new_rows import as_fitted, combinations_for
from phraselab.stats.mixed.result import Fit
from phraselab.stats.mixed.structure import Array
from phraselab.stats.mixed.uncertainty import critical_ratio


def predict(fit: Fit, data: pd.DataFrame | None = None, *, random: bool = True) -> pd.DataFrame:
    """For each row of `data`, or of the fit's own table, an `estimate` on the model's scale.

    With `random`, each known group's own effects are added. Without, the prediction is for a
    typical group, and has `se`, `low` and `high`. A binomial fit adds `probability`, and an
    ordinal one `probability[k]` for each rating k. A row that lacks a value is left empty.
    """
    uncertainty, design = fit.require_estimates(), fit.source.design
    table = design.frame.table if data is None else data
    columns = Columns(table, design.frame.na_is_word)
    evaluator = Evaluator(columns, design.frame.learnt)
    terms = list(zip(design.formula.random, design.random, strict=True)) if random else []
    codings = {
        node: one for one in (design.fixed, *dict(terms).values()) for node in one.part.variables
    }
    codings |= dict.fromkeys(design.formula.offsets, design.fixed)
    group_names = design.formula.groups if random else set()
    columns.require(group_names.union(*map(columns_in, codings)))
    values = {node: as_fitted(node, coding, evaluator) for node, coding in codings.items()}
    groups = {name: columns.group(name) for name in group_names}
    rows = design.frame.rows if data is None else np.flatnonzero(columns.complete())
    values = {node: defined_on(rows, node, found) for node, found in values.items()}
    groups = {name: found.on(rows) for name, found in groups.items()}

    combinations, determined = combinations_for(fit, design.fixed.matrix(values, len(rows)))
    estimate = np.where(determined, combinations @ uncertainty.coefficients, np.nan)
    for node in design.formula.offsets:
        estimate += values[node]
    for term, coding in terms:
        estimate += _random_part(fit, term, coding, coding.matrix(values, len(rows)), groups)
    found = {"estimate": estimate}
    if not random:
        se, df = np.where(determined, uncertainty.errors(combinations), np.nan), None
        if uncertainty.degrees and len(rows):
            distinct, which = np.unique(combinations, axis=0, return_inverse=True)
            with np.errstate(invalid="ignore"):
                df = uncertainty.degrees(distinct)[which]
        reach = np.where(se == 0, 0, critical_ratio(0.05, df) * se)
        found |= {"se": se, "low": estimate - reach, "high": estimate + reach}
    found |= _probabilities(fit, estimate)
    return pd.DataFrame(found, rows).reindex(range(len(table))).set_axis(table.index)


def _random_part(
    fit: Fit, term: RandomTerm, coding: Coding, columns: Array, groups: Mapping[str, Categories]
) -> Array:
    """A level that the fit has not seen has effects of zero."""
    total = np.zeros(len(columns))
    for sign, names in ((1, term.group), (-1, [term.minus] if term.minus else [])):
        if names and len(columns):
            levels, codes = combined_levels([groups[name] for name in names])
            for effect, column in zip(coding.names, columns.T, strict=True):
                if (modes := fit.random.get(effect_title(effect, term))) is not None:
                    known = dict(zip(_keys(modes.index), modes, strict=True))
                    by_level = np.array([known.get(key, 0.0) for key in _keys(levels)])
                    total += sign * column * by_level[codes]
    return total


def _keys(levels: Iterable[Any]) -> list[tuple[str, ...]]:
    """As text, so that the group 7 is the same whether a table holds it as a number or not."""
    return [tuple(map(level_name, one if isinstance(one, tuple) else [one])) for one in levels]


def _probabilities(fit: Fit, estimate: Array) -> dict[str, Array]:
    if not fit.thresholds:
        return {"probability": expit(estimate)} if fit.family == "binomial" else {}
    cuts = np.array([cut.estimate for cut in fit.thresholds.values()])
    below = expit((cuts - cuts.mean())[:, None] - estimate)
    shares, levels = np.diff(below, axis=0, prepend=0, append=1), fit.source.design.outcome.levels
    return {f"probability[{level}]": share for level, share in zip(levels, shares, strict=True)}
