"""The rating sentences of the methods text."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef

from common.phrasing import counted, listed
from common.templatetags.workbench import fixed
from experiments.models import Study
from experiments.storage.bulk import ids_of
from judgments.assignment.lists import places
from judgments.assignment.sql import Sql
from judgments.models import Answer
from modeling.methods.materials import describe_losses
from modeling.presentation import has_intervals
from phraselab.design.rating import sets as designs
from phraselab.design.rating.checks import check_materials
from phraselab.design.rating.factors import Factors
from phraselab.design.rating.materials import Material
from phraselab.design.rating.order import own_order
from phraselab.design.rating.scale import SLIDER, YES_NO
from tasks.rating.options import further_questions, scale_of
from tasks.rating.results import FAMILIES
from tasks.rating.stored import experiments_of, stored_sets

CITATIONS = [
    "Barr, D. J., Levy, R., Scheepers, C. and Tily, H. J. (2013). Random effects structure for "
    "confirmatory hypothesis testing: Keep it maximal. Journal of Memory and Language, 68, "
    "255–278.",
    "Cameron, A. C., Gelbach, J. B. and Miller, D. L. (2011). Robust inference with multiway "
    "clustering. Journal of Business & Economic Statistics, 29, 238–249.",
]
_SHARED_OUT = {
    designs.LATIN_SQUARE: "rotated by a Latin square, so that a participant saw each item once",
    designs.ALL_TO_ALL: "all of which each participant saw",
    designs.BETWEEN_PARTICIPANTS: "of which each participant saw one",
    designs.BETWEEN_ITEMS: "of which each item had one",
}


def describe_design(study: Study) -> str:
    """The sets and their designs; and, if people answered here, the scale, lists and order."""
    sets = sorted(
        stored_sets(study), key=lambda s: (not s.is_experiment, s.design == designs.PRACTICE)
    )
    here, factors = study.answers.filter(imported=None).exists(), experiments_of(study, sets)
    answers = Answer.objects.filter(item=OuterRef("pk"))
    unseen = set(ids_of(study.items.filter(~Exists(answers), retired=True)))
    used = {each.name: [m for m in each.materials if m.id not in unseen] for each in sets}
    sentences = [
        _describe_set(each, used[each.name], factors.get(each.name), study, here)
        for each in sets
        if used[each.name]
    ]
    sentences.append(_describe_scale(study, here))
    sentences += [
        f"Question {name[-1]}, on the same scale, was “{text}”."
        for name, (text, _) in further_questions(study.options).items()
    ]
    if here and study.lists:
        sentences += _describe_lists(study, sets)
    elif here:
        sentences.append(f"Each text was to be rated by {counted(study.overlap, 'participant')}.")
    if asked := sum(bool(m.question) for materials in used.values() for m in materials):
        sentences.append(f"A comprehension question followed {counted(asked, 'text')}.")
    return " ".join([*sentences, *describe_losses(study, "text", "text")])


def _describe_set(
    each: designs.MaterialSet,
    used: Sequence[Material],
    factors: Factors | None,
    study: Study,
    here: bool,
) -> str:
    items = len({material.item for material in used})
    if not each.is_experiment:
        noun = "filler" if study.lists else "item"
        noun = "practice item" if each.design == designs.PRACTICE else noun
        gold = sum(bool(material.expected) for material in used)
        expecting = f", {gold:,} of them with an expected range of ratings" * bool(gold)
        return f"The set “{each.name}” had {counted(items, noun)}{expecting}."
    crossing = " × ".join(
        f"{name} ({', '.join(dict.fromkeys(levels[c] for c in each.conditions if c in levels))})"
        for name, levels in (factors or {}).items()
    )
    named = f", crossing {crossing}" if crossing else f" ({', '.join(each.conditions)})"
    shared = f", {_SHARED_OUT[each.design]}" * here
    conditions = counted(len(each.conditions), "condition")
    return (
        f"The experiment “{each.name}” had {counted(items, 'item')} in {conditions}{named}{shared}."
    )


def _describe_scale(study: Study, here: bool) -> str:
    scale = scale_of(study)
    low, high = (f" (“{scale.labels[end]}”)" * here for end in (0, -1))
    if scale.kind == YES_NO:
        return f"Each text was judged no{low} or yes{high}."
    kind = "slider" if scale.kind == SLIDER else f"scale of {scale.size} points"
    return f"Texts were rated on a {kind}, from {scale.low}{low} to {scale.high}{high}."


def _describe_lists(study: Study, sets: Sequence[designs.MaterialSet]) -> list[str]:
    finished = [each.finished for each in places(Sql(), study.pk, study.lists).values()]
    fewest, most, blocks = min(finished), max(finished), own_order(sets, 1, 0)
    crowded = any("fewer fillers" in problem.text for problem in check_materials(sets))
    order = "Every participant had a random order of their own"
    order += f" within each of {len(blocks)} blocks" * (len(blocks) > 1)
    order += ", with a filler first and no two targets adjacent" * (not crowded)
    sentences = [
        f"There {'was' if study.lists == 1 else 'were'} {counted(study.lists, 'list')} of "
        f"{counted(study.protocol.session_length or 0, 'trial')}, {'each ' * (study.lists > 1)}"
        f"completed by {f'{fewest:,} to ' * (fewest != most)}{counted(most, 'participant')} "
        "whom we kept.",
        f"{order}.",
    ]
    left = study.annotators.filter(list_left__gt=0, real_answers__gt=0, excluded=False).count()
    if left:
        sentences.append(f"The ratings of {left:,} more, who did not finish, are included.")
    return sentences


def describe_analysis(study: Study, analysis: dict[str, Any]) -> str:
    """The models as they were fitted, with each simplification, and the raters' agreement."""
    they = "It" if analysis["judgments"] == 1 else "They"
    sentences = [f"{they} came from {counted(analysis['participants'], 'participant')}."]
    if has_intervals(analysis["conditions"]):
        sentences.append(
            "Intervals of means use variances clustered by participant and by item "
            "(Cameron et al. 2011)."
        )
    if analysis["models"]:
        sentences.append(
            "Factors were sum-coded, and we began with the maximal random effects that the design "
            f"supported (Barr et al. 2013). {analysis['rule']}"
        )
        sentences += map(_describe_model, analysis["models"])
        sentences.append("Pairwise contrasts have Holm's correction within each experiment.")
    elif analysis["extremes"]:
        sentences.append(
            "Pooled scores are the texts' conditional means in a linear mixed model with "
            "intercepts for texts and raters."
        )
    modelled = [each for each in analysis["sets"] if each["experiment"]] or analysis["sets"]
    sentences += [
        f"In “{each['set']}”, Krippendorff's alpha was {fixed(each['alpha'])} and the split-half "
        f"reliability of the texts' means was {fixed(each['split_half'])}."
        for each in modelled
        if None not in (each["alpha"], each["split_half"])
    ]
    return " ".join(sentences)


def _describe_model(model: dict[str, Any]) -> str:
    groups: dict[str, list[str]] = {}
    for effect in model["random"]:
        groups.setdefault(effect["group"], []).append(effect["term"])
    parts = [
        f"intercepts{f' and slopes for {listed(slopes)}' if slopes else ''} by {group}"
        for group, (_, *slopes) in groups.items()
    ]
    slopes = len(model["random"]) > len(groups)
    kind = ("correlated " if model["correlated"] else "uncorrelated ") * slopes
    return " ".join(
        [
            f"For “{model['set']}” we fitted a {FAMILIES[model['family']]} with {kind}"
            f"{', and '.join(parts)}, and referred Wald tests to {model['df']} degrees of freedom.",
            *model["simplified"],
        ]
    )
