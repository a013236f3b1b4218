"""Binomial, ordinal and Gaussian mixed models. See docs/mixed-models.md."""

from phraselab.stats.mixed.fitting import fit
from phraselab.stats.mixed.result import Fit

__all__ = ["Fit", "fit"]
