"""Gold: for a prompt, one output that is plainly better than another."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence

from common.phrasing import plain, quoted
from experiments.changes import Outcome
from experiments.design.gold import add_gold
from experiments.models import MAX_TEXT_LENGTH, Gold, Item, Study
from jobs.run import Run
from phraselab.design.matches import reading
from phraselab.tables import Table
from phraselab.tables.mapping import Field
from tasks.compare.models import BETTER, outputs_in_use, texts_of
from tasks.compare.options import details_for
from tasks.compare.outputs import check_lengths

FIELDS = [
    Field("prompt", "Prompt"),
    Field("better", "Better output", aliases=("chosen", "good")),
    Field("worse", "Worse output", aliases=("rejected", "bad")),
]


def read_gold(study: Study, table: Table) -> list[Gold]:
    """A row for each prompt, which may be one of the study's own."""
    check_lengths(table, dict.fromkeys((each.name for each in FIELDS), MAX_TEXT_LENGTH))
    real, gold = texts_of(outputs_in_use(study)), []
    seen: dict[str, tuple[str, str]] = {}
    rows = zip(*(table.text(each.name, required=True) for each in FIELDS), strict=True)
    for row, (prompt, better, worse) in enumerate(rows):
        if reading(better) == reading(worse):
            raise table.error(row, "the better and the worse output are the same.")
        if {better, worse} <= set(real.get(prompt, {}).values()):
            raise table.error(
                row,
                "both are outputs of the study's systems, so people would be stopped for the very "
                "judgment that you ask of them.",
            )
        if seen.setdefault(plain(prompt), (better, worse)) != (better, worse):
            raise table.error(
                row, f"{quoted(prompt)} has two rows; gold takes one for each prompt."
            )
        gold.append(Gold(source=prompt, text=better, label=BETTER, distractors=[worse]))
    return gold


def why_no_proposals(study: Study) -> str:
    """Empty if gold can be proposed."""
    prompts = study.outputs.filter(struck=False).exclude(text="").values("prompt").distinct()
    return "" if prompts.count() > 1 else "Upload outputs for at least two prompts first."


def propose_gold(run: Run, study: Study, count: int) -> Outcome:
    """Set an output against one of about its length that was written for another prompt."""
    draw, known = random.Random(study.seed), set(study.gold.values_list("source", flat=True))
    written = defaultdict(list)
    for output in outputs_in_use(study):
        if output.text:
            written[output.prompt].append(output.text)
    gold: list[Gold] = []
    for prompt in draw.sample(list(written), len(written)):
        if prompt in known or len(gold) == count:
            continue
        own = sorted(written[prompt], key=len)
        better = own[len(own) // 2]  # the shortest are often refusals
        others = draw.sample(list(written), min(len(written), 10))
        if strays := [text for other in others for text in written[other] if text not in own]:
            worse = min(strays, key=lambda text: abs(len(text) - len(better)))
            proposal = Gold(source=prompt, text=better, label=BETTER, distractors=[worse])
            proposal.approved, proposal.origin = False, Gold.Origin.PROPOSED
            gold.append(proposal)
    return add_gold(study=study, gold=gold)


def known_items(
    study: Study, gold: Sequence[Gold], training: int, struck: Collection[str]
) -> tuple[list[Item], list[Item]]:
    """A pair from each row of gold. Its sides are drawn whenever it is shown."""
    details, known = details_for(study), []
    for place, each in enumerate(gold):
        if (worse := each.distractors[0]) not in struck:
            options = [worse, each.text] if place % 2 else [each.text, worse]
            known.append(
                Item(source=each.source, options=options, correct=place % 2, details=details)
            )
    spare = min(training, len(known) // 2)
    return known[:spare], known[spare:]
