"""A model's outcome, weights and offset, checked for its family."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import gammaln

from phraselab.errors import InputError
from phraselab.formula import MixedFormula
from phraselab.formula.syntax import Node, label
from phraselab.stats.mixed import limits
from phraselab.stats.mixed.columns import Categories
from phraselab.stats.mixed.expressions import as_numbers, some
from phraselab.stats.mixed.frame import Frame
from phraselab.stats.mixed.structure import Array

FAMILIES = ("binomial", "gaussian", "ordinal")


@dataclass(frozen=True)
class Response:
    """`y` holds measurements, shares of successes in `weights` trials, or places among `levels`."""

    y: Array
    weights: Array | None = None
    offset: Array | None = None
    constant: float = 0.0  # the part of the log-likelihood that no parameter changes
    levels: list[str] = field(default_factory=list)

    def on(self, rows: Array) -> "Response":
        """On a selection of the rows."""
        weights, offset = (v if v is None else v[rows] for v in (self.weights, self.offset))
        return replace(self, y=self.y[rows], weights=weights, offset=offset)

    def predictor(self, linear: Array) -> Array:
        """Adds the offset."""
        return linear if self.offset is None else linear + self.offset


def read_outcome(formula: MixedFormula, frame: Frame, family: str) -> Response:
    """The outcome on the frame's rows. A choice that it makes is added to the frame's warnings."""
    node, weights = formula.outcome[0], frame.weights
    offsets = [as_numbers(one, frame.values[one]) for one in formula.offsets]
    offset = np.sum(offsets, axis=0) if offsets else None
    if len(formula.outcome) > 1:
        if family != "binomial":
            raise InputError("cbind(successes, failures) needs the binomial family.")
        successes, failures = (_counts(one, frame) for one in formula.outcome)
        trials, times = successes + failures, 1 if weights is None else weights
        constant = float(np.sum(times * _log_ways(successes, trials)))
        return Response(successes / trials, trials * times, offset, constant)
    values = frame.values[node]
    if family == "ordinal":
        ratings = _ratings(node, frame)
        return Response(ratings.codes, weights, offset, levels=ratings.names)
    if family == "gaussian":
        return Response(as_numbers(node, values, "The outcome "), weights, offset)
    if isinstance(values, Categories) and not values.is_logical:
        if len(names := values.names) > 2:
            raise InputError(f"The outcome {label(node)} must hold two values, not {some(names)}.")
        frame.warnings.append(
            f"The model is of the probability that {label(node)} is {names[-1]!r}."
        )
        return Response(values.codes.astype(float), weights, offset)
    y = as_numbers(node, values, "The outcome ")
    return Response(y, weights, offset, _constant_of_shares(label(node), y, weights))


def _counts(node: Node, frame: Frame) -> Array:
    counts = as_numbers(node, frame.values[node])
    for row in np.flatnonzero((counts < 0) | (np.abs(counts - counts.round()) > 1e-6))[:1]:
        raise InputError(
            f"cbind takes counts of successes and of failures, but {label(node)} is "
            f"{counts[row]:g} in data row {frame.rows[row] + 1}."
        )
    return counts.round()


def _log_ways(successes: Array, trials: Array) -> Array:
    return gammaln(trials + 1) - gammaln(successes + 1) - gammaln(trials - successes + 1)


def _constant_of_shares(name: str, y: Array, trials: Array | None) -> float:
    """An outcome other than 0 and 1 must be a share of a known number of trials."""
    if np.all((y == 0) | (y == 1)):
        return 0.0
    if trials is None or y.min() < 0 or y.max() > 1:
        held = some([f"{value:g}" for value in np.unique(y)[:5]])
        raise InputError(
            f"A binomial outcome holds 0 and 1, but {name} holds {held}. For ratings, use the "
            "ordinal family; for measurements, use the gaussian family; and for counts, write "
            "cbind(successes, failures)."
        )
    successes = (y * trials).round()
    if np.any(
        np.abs(y * trials - successes) > 0.006 * trials.clip(max=50)
    ):  # shares may be rounded
        raise InputError(f"{name} times the weights must be a whole number of successes.")
    return float(_log_ways(successes, trials.round()).sum())


def _ratings(node: Node, frame: Frame) -> Categories:
    values, name = frame.values[node], label(node)
    if not isinstance(values, Categories):
        values = Categories.of_numbers(as_numbers(node, values, "The outcome "))
    if not values.in_order:
        raise InputError(
            f"The order of {name}'s values ({some(values.names)}) is not known. Give it, lowest "
            f'first, as in factor({name}, levels = c("bad", "fair", "good")).'
        )
    if len(values.levels) > limits.MOST_RATINGS:
        raise InputError(
            f"{name} has {len(values.levels):,} different values; the limit for an ordinal "
            f"outcome is {limits.MOST_RATINGS}. For measurements, use the gaussian family."
        )
    return values
