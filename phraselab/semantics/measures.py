"""The names of the phrase predictors. Light enough for the web process to import."""

COMPOSITIONS = {
    "add": "Weighted addition",
    "mult": "Multiplication",
    "dil": "Dilation",
    "lf": "Lexical function",
}
CUES = {"vlength": "VLENGTH", "cosine": "COSINE", "density": "DENSITY", "isolation": "Isolation"}
BASELINE = ("adjective_length", "noun_length", "adjective_family", "noun_family", "langmod")
# The 14 measures of Vecchi et al., in the order of their Table 2.
MEASURES = (
    "themefit_adjective",
    "themefit_noun",
    *(f"{cue}_{model}" for cue in ("vlength", "cosine", "density") for model in COMPOSITIONS),
)
PREDICTORS = (*BASELINE, *MEASURES, *(f"isolation_{model}" for model in COMPOSITIONS))
WHOLE_NUMBERS = BASELINE[:4]

LABELS = {
    "adjective_length": "Adjective length",
    "noun_length": "Noun length",
    "adjective_family": "Adjective family size",
    "noun_family": "Noun family size",
    "langmod": "LANGMOD",
    "themefit_adjective": "THEMEFIT adjective",
    "themefit_noun": "THEMEFIT noun",
    **{
        f"{cue}_{model}": f"{label} {model}"
        for cue, label in CUES.items()
        for model in COMPOSITIONS
    },
}
MEANINGS = {
    "adjective_length": "Letters in the adjective",
    "noun_length": "Letters in the noun",
    "adjective_family": "Different nouns seen with the adjective",
    "noun_family": "Different adjectives seen with the noun",
    "langmod": "Probability of the noun's cluster, given the adjective's",
    "themefit_adjective": "Cosine of the adjective with the noun's typical adjective",
    "themefit_noun": "Cosine of the noun with the adjective's typical noun",
    "vlength": "Length of the composed vector",
    "cosine": "Cosine of the composed vector with the noun",
    "density": "Mean cosine among the phrase and its nearest neighbours",
    "isolation": "Mean cosine of the phrase with its nearest neighbours",
}


def letters(word: str) -> int:
    """The number of letters in a word. Hyphens, apostrophes and digits do not count."""
    return sum(map(str.isalpha, word))
