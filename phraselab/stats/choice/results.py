"""The shape of a forced-choice analysis. Plain JSON values, importable without NumPy."""

from typing import Any, Literal, NotRequired, TypedDict

Role = Literal["baseline", "measure"]
Family = Literal["binomial", "gaussian"]


class Coefficient(TypedDict):
    name: str  # "(Intercept)", "noun_length:left", or "noun_length" where there are no sides
    predictor: str
    side: str  # "left", "right" or ""
    estimate: float
    se: float
    low: float  # the 95% interval
    high: float
    z: float  # the estimate over its standard error
    df: NotRequired[float]  # of its t test; absent as published, where the test is normal
    p: float
    p_holm: float | None  # corrected over the model's slopes; None for the intercept


class ChoiceModel(TypedDict):
    """A model that converged. One that did not appears in `Analysis.messages` instead."""

    name: str  # "baseline", a measure, or "baseline for <measure>" on fewer rows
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


class Ratio(TypedDict):
    """A measure added to the baseline, both fitted to the same rows, and the likelihood ratio."""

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
    spread: float  # the measure's standard deviation over the phrases used


class Comparison(Ratio):
    """Here `p` is that of the measure's one coefficient, and allows for phrases and annotators."""

    estimate: float  # for one unit of the measure
    se: float
    low: float
    high: float
    direction: int  # 1 if phrases with a higher value do better, -1 if they do worse


class Accuracy(TypedDict):
    measure: str
    direction: int  # 1 if the higher value is predicted to win, -1 if the lower
    rows: int
    accuracy: float
    low: float  # the 95% interval
    high: float
    majority: float  # the accuracy of always picking the commoner side, on the same rows
    chance: float  # what `p` tests against; as published, that is the majority
    p: float
    p_holm: float


class SideBias(TypedDict):
    """How often a typical annotator picks the right-hand one of two equally good phrases."""

    share: float
    low: float
    high: float
    p: float


class Reliability(TypedDict):
    """The correlation of raw scores between halves of the annotators, by Spearman-Brown."""

    value: float
    splits: int  # the random halvings that it is averaged over
    phrases: int  # those seen by both halves, on average


class Bin(TypedDict):
    low: float
    high: float
    phrases: int


class Published(TypedDict):
    """The paper's own models and tests, as a replication. They take the answers about one phrase
    for independent, so their p-values are too small and their intervals too narrow."""

    baseline: ChoiceModel | None
    comparisons: list[Ratio]
    accuracy: list[Accuracy]
    score_baseline: ChoiceModel | None
    score_comparisons: list[Ratio]
    models: list[ChoiceModel]  # the logit models, the baseline first
    messages: list[str]  # what only these models leave out


class Analysis(TypedDict):
    """With too little data, `messages` says so, and the tables are empty or None."""

    judgments: int
    annotators: int
    phrases: int  # those shown at least once
    messages: list[str]  # what was left out or could not be fitted, and why
    distribution: list[Bin]  # Figure 1: phrases by times chosen over times shown
    baseline: ChoiceModel | None  # Table 1 is its coefficients
    comparisons: list[Comparison]  # Table 2
    right_share: float | None  # the share of answers that chose the right-hand phrase
    side_bias: SideBias | None  # None if phrases did not change sides
    reliability: Reliability | None
    accuracy: list[Accuracy]  # Table 3
    score_baseline: ChoiceModel | None  # Table D1, first row
    score_comparisons: list[Comparison]  # Table D1
    symmetric: ChoiceModel | None  # the baseline, by the name of its kind
    models: list[ChoiceModel]  # every logit model above, the baseline first
    as_published: Published
    pooling: NotRequired[dict[str, bool]]  # `converged`, where the app has pooled the scores
    settings: dict[str, Any]
    versions: dict[str, str]
    warm: dict[str, Any]  # opaque; give it to the next call as `warm`
