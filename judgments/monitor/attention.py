"""What a researcher should look at now."""

from dataclasses import dataclass

from common.phrasing import counted
from experiments.models import State, Study
from jobs.health import problems
from judgments.models import Annotator
from judgments.monitor.progress import Progress
from judgments.prolific.models import listing_of
from judgments.prolific.notices import notices
from judgments.quality.gold_health import gold_health
from judgments.retention.period import retention_status

MANY_EXCLUDED = 0.3
FEWEST_TO_TELL = 10


@dataclass(frozen=True)
class Concern:
    """Something that needs the researcher's attention, as the overview lists it."""

    text: str
    page: str = ""  # the name of the study's page that deals with it
    query: str = ""


def concerns(study: Study, progress: Progress) -> list[Concern]:
    """Faults of the installation first, then the study's own."""
    found = list(map(Concern, problems()))
    if listing := listing_of(study):
        found += [Concern(text, "study-prolific") for text in notices(listing)]
    if study.state == State.CLOSED and (retention := retention_status(study)).warning:
        found.append(Concern(retention.summary, "study-ethics"))
    if study.state == State.OPEN and progress.wanted and progress.filled >= progress.wanted:
        found.append(Concern("Every item has its answers. Close the study.", "study-launch"))
    if study.state == State.PAUSED:
        found.append(Concern("The study is paused, so nobody new can join.", "study-launch"))
    if (
        flagged := Annotator.objects.enrolled(study)
        .filter(excluded=False)
        .exclude(flags=[])
        .count()
    ):
        text = f"{counted(flagged, 'annotator')} flagged for their times, habits or gold."
        found.append(Concern(text, "study-annotators", "?show=flagged"))
    if progress.excluded >= max(MANY_EXCLUDED * progress.annotators, FEWEST_TO_TELL):
        text = f"{progress.excluded:,} annotators are excluded. The gold may be too hard."
        found.append(Concern(text, "study-gold-health"))
    if suspects := sum(gold.suspect for gold in gold_health(study)):
        text = f"Good annotators keep failing {counted(suspects, 'piece')} of gold."
        found.append(Concern(text, "study-gold-health"))
    return found
