"""What a model is told about a study's task: the wording that its annotators get."""

from experiments.models import Study
from judgments.task_interface import answering, on_a_scale
from phraselab.judge.prompt import Briefing


def briefing_of(study: Study) -> Briefing:
    """A task with several picks names them in `wording.PLACES`, by the keys of their texts."""
    task, texts = answering(study.task), study.protocol.wording()
    places = [texts[key] for key in study.task_app.optional("wording", "PLACES") or ()]
    if not places and max(task.PICKS) > 1:
        places = [f"Choice {number + 1}" for number in range(max(task.PICKS))]
    labels = task.page(study).get("labels", ()) if hasattr(task, "page") else ()
    return Briefing(
        texts["instructions"], texts["question"], tuple(places), on_a_scale(task), tuple(labels)
    )
