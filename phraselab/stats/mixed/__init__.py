"""Binomial, ordinal and Gaussian mixed models. See docs/mixed-models.md."""

from phraselab.stats.mixed.comparison import compare, term_tests
from phraselab.stats.mixed.fitting import fit
from phraselab.stats.mixed.means import contrasts, marginal_means
from phraselab.stats.mixed.prediction import predict
from phraselab.stats.mixed.r_script import r_script
from phraselab.stats.mixed.result import Fit

__all__ = [
    "Fit",
    "compare",
    "contrasts",
    "fit",
    "marginal_means",
    "predict",
    "r_script",
    "term_tests",
]
