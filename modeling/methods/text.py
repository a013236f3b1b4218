"""Putting the methods text together."""

from common.phrasing import counted
from experiments.models import Study
from modeling.ethics.departures import describe_registrations
from modeling.judges.sections import describe_judges
from modeling.methods.annotators import describe_annotators
from modeling.methods.census import take_census
from modeling.methods.periods import History
from modeling.methods.quality import describe_quality
from modeling.models import Result
from modeling.own_models.sections import describe_models
from modeling.task_interface import methods_writer


def methods_text(study: Study, result: Result) -> dict[str, str]:
    """Each paragraph, under its heading."""
    task, census, history = methods_writer(study), take_census(study), History(study)
    paragraphs = {
        "Materials": [
            "All answers are simulated: no person gave them." * study.simulated,
            task.describe_design(study),
        ],
        "Annotators and procedure": describe_annotators(study, census, history),
        "Quality control": describe_quality(study, census, history),
        "Analysis": [
            f"The analysis used {counted(result.judgments, 'judgment')}.",
            task.describe_analysis(study, result.analysis),
            describe_models(study),
            f"Everything was computed by Phraselab {result.versions['phraselab']}.",
        ],
    }
    if registrations := describe_registrations(study):
        paragraphs["Preregistration"] = registrations
    if judges := describe_judges(study, result.analysis):
        paragraphs["Models as judges"] = judges
    return {heading: " ".join(filter(None, parts)) for heading, parts in paragraphs.items()}
