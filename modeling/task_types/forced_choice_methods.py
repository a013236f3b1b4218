"""The forced-choice sentences of the report's methods paragraph."""

from experiments.editing import counted
from experiments.items import real_items
from experiments.models import Study
from modeling.presentation import listed
from phraselab.semantics.measures import LABELS
from phraselab.stats.choice.results import Analysis

CITATIONS = [
    "Vecchi, E. M., Marelli, M., Zamparelli, R., and Baroni, M. (2016). Spicy adjectives and "
    "nominal donkeys: Capturing semantic deviance using compositionality in distributional "
    "spaces. Cognitive Science.",
]


def describe_design(study: Study) -> str:
    facts = study.provenance
    phrases = counted(study.stimuli.filter(struck=False).count(), "phrase")
    pairs = counted(real_items(study).count(), "pair")
    sentences = [
        f"We collected forced-choice judgments on {phrases}, following Vecchi et al. (2016)."
    ]
    if made := facts.get("generated"):
        vetoes = f" or in {listed(made['veto'])}" if made["veto"] else ""
        struck = study.words.filter(struck=True).count()
        left_out = f", leaving out {counted(struck, 'word')} that we struck out" if struck else ""
        sentences.append(
            f"Phrases were sampled (seed {made['seed']}) from the combinations of "
            f"{made['adjectives_listed']:,} frequent adjectives and {made['nouns_listed']:,} "
            f"frequent nouns that never occur in the corpus {made['corpus']} "
            f"({made['corpus_tokens']:,} tokens){vetoes}{left_out}."
        )
        if added := made.get("added"):
            sentences.append(f"We added {counted(added, 'phrase')} of our own.")
    if facts.get("design") == "balanced" and facts.get("per_side"):
        sentences.append(
            f"They were arranged in {pairs}, each phrase {counted(facts['per_side'], 'time')} "
            "on each side, with no pair repeated."
        )
    else:
        sentences.append(f"They were presented in {pairs}.")
    if withdrawn := facts.get("withdrawn"):
        sentences.append(f"During collection we withdrew {counted(withdrawn, 'phrase')}.")
    return " ".join(sentences)


def _in_prose(label: str) -> str:
    return label.lower() if label.startswith(("Adjective ", "Noun ")) else label


def describe_analysis(analysis: Analysis) -> str:
    if not (baseline := analysis["baseline"]):
        return ""
    predictors = listed([_in_prose(LABELS.get(name, name)) for name in baseline["predictors"]])
    fixed = f"for each side's {predictors}" if predictors else "for the intercept only"
    groups = listed([" ".join(reversed(group.split("_"))) for group in baseline["sd"]])
    sentences = [
        "Choice of the right-hand phrase was modelled by mixed-effects logistic regression "
        f"(Laplace approximation, {baseline['solver']} solver), with fixed effects {fixed}"
        + (f", and random intercepts for {groups}." if groups else ".")
    ]
    if tests := len(analysis["comparisons"]):
        sentences.append(
            f"We added {counted(tests, 'measure')} to this baseline, one at a time, and tested "
            "each by likelihood ratio on the same judgments, with Holm's correction."
        )
    return " ".join(sentences)
