"""A study's aims and frozen documents, as the API and the command give them."""

from typing import Any

from experiments.models import Study
from modeling.ethics.departures import Conduct
from modeling.ethics.models import aims_of


def summarise_ethics(study: Study) -> dict[str, Any]:
    """The `aims`, and the `registrations`, each with its digest and the departures from it."""
    conduct = Conduct(study)
    registrations = [
        {
            "number": each.number,
            "title": str(each),
            "frozen_at": each.facts.at.isoformat(),
            "sha256": each.digest,
            "reason": each.facts.reason,
            "answers": each.facts.answers,
            "removed_answers": each.facts.removed,
            "departures": [found._asdict() for found in conduct.departures(each.facts)],
        }
        for each in study.registrations.all()
    ]
    return {"aims": aims_of(study), "registrations": registrations}
