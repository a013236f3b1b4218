"""The gold questions that were asked, and who was excluded under which rule."""

from collections import Counter

from django.db.models import Count, Sum

from common.phrasing import counted, listed
from experiments.models import Gold, Study
from judgments.models import Answer, Decision
from judgments.quality.rules import BAD_LUCK
from modeling.methods.census import Census, answering
from modeling.methods.periods import History


def describe_quality(study: Study, census: Census, history: History) -> list[str]:
    """Sentences on quality control."""
    return [*_gold(study, history), *_exclusions(census, history)]


def _gold(study: Study, history: History) -> list[str]:
    gold = Answer.objects.filter(study=study, gold=True)
    asked = gold.filter(imported=None)
    counts = gold.aggregate(all=Count("pk"), imported=Count("imported"))
    sentences = []
    if here := counts["all"] - counts["imported"]:
        items = list(
            study.items.filter(pk__in=asked.values("item")).values_list("options", "retired")
        )
        sentences += [
            f"Annotators also gave {counted(here, 'answer')} to "
            f"{counted(len(items), 'hidden gold question')}.",
            _origins(study, [options for options, _ in items]),
            study.provenance.get("gold", ""),
            history.sentence("The lowest accuracy allowed on gold was", _share, "min_accuracy"),
        ]
        if retired := sum(retired for _, retired in items):
            sentences.append(f"We later retired {retired:,} of the questions.")
    if counts["imported"]:
        sentences.append(f"The imports held {counted(counts['imported'], 'answer')} to gold.")
    kept = answering(study).filter(excluded=False)
    seen, right = kept.aggregate(Sum("gold_seen"), Sum("gold_right")).values()
    if seen:
        sentences.append(f"The annotators whom we kept got {right / seen:.1%} of the gold right.")
    return sentences


def _share(share: float) -> str:
    return f"{100 * share:g}%" if share else ""


def _origins(study: Study, questions: list[list[str]]) -> str:
    """Where the texts of the questions that were really asked came from."""
    origin = dict(study.gold.values_list("text", "origin"))
    used = Counter(origin[text] for text in set().union(*questions) & origin.keys())
    corpus = study.provenance.get("gold_corpus")
    ways = {
        Gold.Origin.UPLOADED: "that we supplied",
        Gold.Origin.PROPOSED: "that Phraselab proposed"
        + (f" from the corpus {corpus}" if corpus else "")
        + " and we approved",
    }
    parts = [f"{counted(used[way], 'text')} {words}" for way, words in ways.items() if used[way]]
    if not parts:
        return ""
    whole = all(origin.keys() & options for options in questions)
    return f"The gold was made {'' if whole else 'in part '}from {listed(parts)}."


def _exclusions(census: Census, history: History) -> list[str]:
    def reason(decision: Decision) -> str:
        if decision.made_by == Decision.Maker.RESEARCHER:
            return "by our own decision"
        if decision.made_by == Decision.Maker.FILE:
            return "as marked in an imported file"
        threshold = history.at(decision.decided_at).settings.get("min_accuracy")
        under = _share(threshold) if threshold else "a threshold that was not recorded"
        return f"for gold accuracy reliably under {under}"

    reasons = Counter(map(reason, census.exclusions))
    parts = [f"{counted(count, 'annotator')} {why}" for why, count in reasons.items()]
    removed = counted(census.excluded_judgments, "judgment")
    sentences = [
        f"We excluded {listed(parts)}, removing {removed}." if parts else "Nobody was excluded."
    ]
    if census.excluded_by()[Decision.Maker.RULE]:
        sentences.append(
            "“Reliably” means that someone who makes a third of the errors allowed would do as "
            f"badly with a probability under {BAD_LUCK:g}."
        )
    if rejected := census.rejected_judgments:
        sentences.append(
            f"We left out {counted(rejected, 'single judgment')} marked as rejected in an import."
        )
    return sentences
