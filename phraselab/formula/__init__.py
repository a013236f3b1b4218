"""Reads model formulas in lme4's notation. A formula is only ever parsed, never run as code.

Nothing here imports NumPy, so the web process can check a formula as it is typed.
"""

from phraselab.formula.mixed import MixedFormula, parse

__all__ = ["MixedFormula", "parse"]
