"""Starting values, taken by name from an earlier fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from phraselab.stats.mixed.covariance import Blocks, Covariance
from phraselab.stats.mixed.result import RESIDUAL, Fit
from phraselab.stats.mixed.structure import Term

STARTING_VARIANCE = 0.15

Values = Mapping[str, float]


@dataclass(frozen=True)
class Start:
    """An earlier fit's values, by name. Whatever is absent starts from its usual place."""

    fixed: Values = field(default_factory=dict)
    sd: Values = field(default_factory=dict)
    correlation: Mapping[str, float | None] = field(default_factory=dict)

    @classmethod
    def of(cls, fit: Fit) -> "Start":
        """The values of a fit."""
        fixed = {name: value["estimate"] for name, value in fit.fixed.items()}
        return cls(fixed, fit.sd, fit.correlation)

    def moved(self, old: "Start", new: "Start") -> "Start":
        """Shifted as a similar model's values were, from `old` to `new`."""

        def shift(values: Values, before: Values, after: Values) -> dict[str, float]:
            shared = before.keys() & after.keys()
            return {k: v + after[k] - before[k] if k in shared else v for k, v in values.items()}

        fixed, sd = shift(self.fixed, old.fixed, new.fixed), shift(self.sd, old.sd, new.sd)
        return replace(self, fixed=fixed, sd=sd)

    def covariance(
        self, terms: Sequence[Term], blocks: Blocks, mean_weight: float | None
    ) -> Covariance:
        """Σ for these terms. `mean_weight` is given for a Gaussian model, whose Σ is relative."""
        matrix = STARTING_VARIANCE * np.eye(blocks.size)
        if mean_weight is not None and RESIDUAL not in self.sd:
            return Covariance.of(blocks, matrix)
        unit = 1.0 if mean_weight is None else self.sd[RESIDUAL] / mean_weight**0.5
        for term, block in zip(terms, blocks.slices, strict=True):
            if all(title in self.sd for title in term.titles):
                correlations = np.eye(len(term.titles))
                for name, (a, b) in term.pairs.items():
                    correlations[a, b] = correlations[b, a] = self.correlation.get(name) or 0
                spread = np.linalg.solve(
                    term.to_original, np.diag([self.sd[t] for t in term.titles])
                )
                matrix[block, block] = spread @ correlations @ spread.T / unit**2
        return Covariance.of(blocks, matrix)
