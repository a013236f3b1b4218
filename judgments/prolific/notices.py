"""What a researcher should know about their study on Prolific."""

from common.phrasing import counted, listed
from experiments.models import State
from judgments.prolific import terms
from judgments.prolific.attempts import overdue_attempts
from judgments.prolific.models import ProlificStudy


def notices(listing: ProlificStudy) -> list[str]:
    """A sentence or two for each thing that needs attention, the most pressing first."""
    study, currency, found = listing.study, listing.currency, []
    if listing.problem:
        found.append(f"Prolific is not following this study, and we keep trying. {listing.problem}")
    if overdue := overdue_attempts(study).count():
        found.append(f"Prolific has not shown {counted(overdue, 'payment')}. See Payments.")
    seconds = listing.median_seconds
    if seconds and listing.reward < (least := terms.least_reward(currency, seconds)):
        found.append(
            f"A batch takes a median of {seconds / 60:.1f} minutes, so it pays "
            f"{terms.hourly(listing.reward, seconds)} {currency} an hour, under Prolific's minimum "
            f"of {terms.LEAST_HOURLY[currency]}. Raise the reward on Prolific to at least {least}."
        )
    if study.state != State.CLOSED and (changed := terms.differences(listing)):
        advice = "Discard the draft and make another."
        if listing.published:
            advice = (
                f"Prolific keeps its link and codes, and pays {listing.reward} {currency} "
                f"for {counted(listing.covers, 'answer')}: set the study to match."
            )
        found.append(f"The study differs from Prolific's in its {listed(changed)}. {advice}")
    if listing.places_short:
        more = counted(listing.places_short, "more place")
        found.append(f"The design needs at least {more} on Prolific than the budget allows.")
    if listing.paused_there and study.state == State.OPEN:
        found.append(
            "The study was paused on Prolific, by a person or its own rules. Resume it there."
        )
    return found
