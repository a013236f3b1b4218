"""How evenly a forced-choice study's pairs use its phrases, computed from the stored pairs."""

from collections import Counter
from dataclasses import asdict, dataclass

from experiments.changes import real_items, why_locked
from experiments.design.recall import recalled
from experiments.models import Kind, Study
from experiments.storage.streaming import stream
from phraselab.tables.writing import in_batches
from tasks.forced_choice.options import pairing_of


@dataclass(frozen=True)
class PairsInUse:
    """The pairs and phrases that are in use."""

    pairs: int
    ready_made: int  # of the pairs, the researcher's own
    suspended: int  # pairs of the design that are not in use, because a phrase is struck out
    phrases: int
    unpaired: int  # of the phrases, those in no pair
    fewest: int  # showings of any phrase on either side
    most: int
    uneven: int  # phrases that stand more often on one side than on the other

    @property
    def even(self) -> bool:
        """Whether each phrase stands on the left as often as on the right."""
        return not self.uneven

    @property
    def per_side(self) -> int | None:
        """How often each phrase stands on each side, if one figure holds for all."""
        return self.most if 0 < self.fewest == self.most else None


def balance_of(study: Study) -> PairsInUse:
    """Count the study's pairs, or recall the count if they have not been edited since."""
    return PairsInUse(**recalled(study, "balance", lambda: asdict(_count(study))))


def needs_pairing(study: Study, balance: PairsInUse | None = None) -> bool:
    """Whether a design that we paired, and still may, has fallen behind its phrases or settings."""
    built_with = study.provenance.get("built_with")
    if not built_with or why_locked(study):
        return False
    balance = balance or balance_of(study)
    resettled = built_with != pairing_of(study)
    outdated = resettled or bool(balance.suspended or balance.unpaired)
    return outdated and balance.phrases > 1 and not balance.ready_made


def _count(study: Study) -> PairsInUse:
    left: Counter[int | None] = Counter()
    right: Counter[int | None] = Counter()
    for lefts, rights in in_batches(stream(real_items(study).values_list("left", "right"))):
        left.update(lefts)
        right.update(rights)
    phrases = study.stimuli.filter(struck=False).values_list("pk", flat=True)
    showings = Counter((left[phrase], right[phrase]) for phrase in phrases)
    return PairsInUse(
        pairs=left.total(),
        ready_made=real_items(study).filter(reversible=True).count(),
        suspended=study.items.filter(kind=Kind.REAL, retired=True, replaced=False).count(),
        phrases=showings.total(),
        unpaired=showings[0, 0],
        fewest=min(map(min, showings), default=0),
        most=max(map(max, showings), default=0),
        uneven=sum(count for (lefts, rights), count in showings.items() if lefts != rights),
    )
