"""The shape of a forced-choice analysis. Plain JSON values, importable without NumPy."""

from typing import Any, Literal, TypedDict

Role = Literal["baseline", "measure", "symmetric"]
Family = Literal["binomial", "gaussian"]


class Coefficient(TypedDict):
    name: str  # "(Intercept)", "noun_length:left", or "noun_length" where there are no sides
    predictor: str
    side: str  # "left", "right" or ""
    estimate: float
    se: float
    low: float  # the 95% Wald interval
    high: float
    z: float
    p: float
    p_holm: float | None  # corrected over the model's slopes; None for the intercept


class Model(TypedDict):
    """A model that converged. One that did not appears in `Analysis.messages` instead."""

    name: str  # "baseline", a measure, "symmetric", or "baseline for <measure>" on fewer rows
    role: Role
    family: Family
    predictors: list[str]
    complete: list[str]  # it used the rows that have all of these predictors
    rows: int  # answers, or phrases in a model of scores
    df: int
    loglik: float
    loglik_se: float  # of the matrix-free approximation; 0 when exact
    aic: float
    solver: str  # "exact" or "matrix-free"
    coefficients: list[Coefficient]
    sd: dict[str, float]
    spread: dict[str, float]  # each predictor's standard deviation over the phrases used
    warnings: list[str]


class Comparison(TypedDict):
    """A measure added to the baseline, both fitted to the same rows."""

    measure: str
    baseline: str  # the name of the model that it is tested against
    rows: int
    df: int
    loglik: float
    aic: float
    aic_change: float  # against that baseline; negative is better
    chisq: float
    chisq_df: int
    p: float
    p_holm: float  # corrected over the table's measures
    effects: list[Coefficient]  # the measure's own coefficients


class Accuracy(TypedDict):
    measure: str
    direction: int  # 1 if the higher value is predicted to win, -1 if the lower
    rows: int
    accuracy: float
    low: float  # the exact 95% interval
    high: float
    majority: float  # the accuracy of always picking the commoner side, on the same rows
    p: float
    p_holm: float


class Bin(TypedDict):
    low: float
    high: float
    phrases: int


class Analysis(TypedDict):
    """With too little data, `messages` says so, and the tables are empty or None."""

    judgments: int
    annotators: int
    phrases: int  # those shown at least once
    messages: list[str]  # what was left out or could not be fitted, and why
    distribution: list[Bin]  # Figure 1: phrases by times chosen over times shown
    baseline: Model | None  # Table 1 is its coefficients
    comparisons: list[Comparison]  # Table 2
    right_share: float | None  # the share of answers that chose the right-hand phrase
    accuracy: list[Accuracy]  # Table 3
    score_baseline: Model | None  # Table D1, first row
    score_comparisons: list[Comparison]  # Table D1
    symmetric: Model | None
    models: list[Model]  # every logit model above, the baseline first
    settings: dict[str, Any]
    versions: dict[str, str]
    warm: dict[str, Any]  # opaque; give it to the next call as `warm`
