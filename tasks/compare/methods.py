"""The sentences of the methods text on comparing systems."""

from functools import partial
from typing import Any

from common.phrasing import counted, listed
from experiments.models import Study
from modeling.methods.materials import describe_losses, judged_items
from modeling.methods.periods import History
from tasks.compare.census import count_outputs
from tasks.compare.pairs import stored_pairs

CITATIONS = [
    "Bradley, R. A., and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The "
    "method of paired comparisons. Biometrika, 39, 324-345.",
    "Rao, P. V., and Kupper, L. L. (1967). Ties in paired-comparison experiments: A generalization "
    "of the Bradley-Terry model. Journal of the American Statistical Association, 62, 194-204.",
]


def describe_design(study: Study) -> str:
    """The pairs that were judged, how they were chosen, and how they were shown."""
    items = judged_items(study)
    judged = list(stored_pairs(items))
    systems = {system for pair in judged for system in pair.match[1:]}
    prompts = {pair.match.prompt for pair in judged}
    sentences = [
        f"Annotators chose the better output in {counted(len(judged), 'pair')}, which came from "
        f"{counted(len(systems), 'system')} and {counted(len(prompts), 'prompt')}."
    ]
    if remark := study.provenance.get("materials"):
        sentences.append(remark)
    if imported := sum(pair.imported for pair in judged):
        which = "The pairs" if imported == len(judged) else f"Of these pairs, {imported:,}"
        sentences.append(f"{which} were imported with their answers, and not chosen by Phraselab.")
    if imported < len(judged):
        sentences += _own_design(study)
    return " ".join([*sentences, *describe_losses(study, "output", "pair")])


def _own_design(study: Study) -> list[str]:
    counts = count_outputs(study)
    sentences = [
        f"Pairs were chosen (seed {study.seed}) to link all systems, and to spread the showings as "
        "evenly as possible over systems, prompts and sides. The systems' names were not shown."
    ]
    if counts["empty"]:
        sentences.append(f"We showed {counted(counts['empty'], 'empty output')} marked as such.")
    if counts["identical_pairs"]:
        sentences.append(
            f"Pairs of identical outputs, {counts['identical_pairs']:,} in all, were never shown."
        )
    history = History(study)
    for subject, name, words in (
        ("Outputs were shown", "markdown", ("as plain text", "as rendered Markdown")),
        ("Ties were", "ties", ("not allowed", "allowed")),
    ):
        sentences.append(history.sentence(subject, partial(_in_words, name, words), "options"))
    return [sentence for sentence in sentences if sentence]


def _in_words(name: str, words: tuple[str, str], options: dict[str, Any]) -> str:
    return words[options[name]]


def describe_analysis(study: Study, analysis: dict[str, Any]) -> str:
    """The model, and what its intervals allow for."""
    parts = ["Rao and Kupper's ties"] * bool(analysis["tie_margin"])
    parts += ["a term for the side"] * bool(analysis["side"])
    sentences = [
        f"Scores are those of a Bradley-Terry model{' with ' * bool(parts)}{listed(parts)}, "
        "centred on zero, under a weak normal prior (SD 3) and with less weight for answers about "
        "much-shown outputs."
    ]
    if implied := analysis["implied_ties"]:
        sentences.append(
            f"Identical outputs entered as {counted(implied, 'tie')}, at the rate at which other "
            "pairs had been answered."
        )
    if analysis["prompts"] > 1:
        sentences.append(
            f"The 95% intervals come from a jackknife over the {analysis['prompts']:,} prompts, "
            "moderated towards the variance that the systems share, plus the variance between "
            "annotators. A rank range leaves out the ranks that tests against every other system "
            "rule out, with Bonferroni's correction."
        )
    if analysis["length"]:
        sentences.append(
            "A second model added the difference of the two lengths in characters, over their sum."
        )
    return " ".join(sentences)
