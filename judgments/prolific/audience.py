"""Who may take a study on Prolific: its filters, without the people of earlier studies."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Role
from common.phrasing import plain, quoted
from experiments.models import Study
from experiments.protocol import Platform
from judgments.models import Annotator
from judgments.prolific.client import ProlificClient
from judgments.prolific.models import published_listings
from phraselab.errors import InputError

FILTER_NAMES = {
    "first-language": "First language",
    "fluent-languages": "Fluent in",
    "current-country-of-residence": "Country of residence",
    "age": "Age",
    "approval_rate": "Approval rate",
    "custom_blocklist": "A list of people to keep out",
}


@dataclass(frozen=True)
class Audience:
    """Whom the researcher wants. `choices` and `ranges` go by Prolific's filter ids."""

    choices: Mapping[str, list[str]] = field(default_factory=dict)
    ranges: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    not_from: Iterable[Study] = ()

    def in_words(self) -> list[str]:
        """A line for each filter."""
        lines = [f"{FILTER_NAMES[key]}: {', '.join(names)}" for key, names in self.choices.items()]
        lines += [f"{FILTER_NAMES[key]}: {a} to {b}" for key, (a, b) in self.ranges.items()]
        return [*lines, *(f"Nobody from {quoted(study.title)}" for study in self.not_from)]


def _workers() -> QuerySet:
    return Annotator.objects.filter(platform=Platform.PROLIFIC).exclude(platform_id="")


def earlier_studies(user: Any, study: Study) -> QuerySet:
    """The other studies whose Prolific workers this researcher may see."""
    this = {"study": OuterRef("pk")}
    recruited = Exists(_workers().filter(**this)) | Exists(published_listings().filter(**this))
    studies = Study.objects.visible_to(user, Role.EDITOR).exclude(pk=study.pk)
    return studies.filter(recruited).order_by("-created_at")


def filters_for(api: ProlificClient, study: Study, audience: Audience) -> list[dict[str, Any]]:
    """The audience as Prolific takes it. Its ids for languages and countries are looked up."""
    offered = {each["filter_id"]: each for each in api.get("filters/")["results"]}
    values = {
        key: _choice_ids(_offer(offered, key), key, names)
        for key, names in audience.choices.items()
    }
    # Those who came to this study by a pasted link would only be turned away.
    people = _workers().filter(study__in=[study, *audience.not_from])
    if ids := sorted(set(people.values_list("platform_id", flat=True))):
        _offer(offered, "custom_blocklist")
        values["custom_blocklist"] = ids
    # This also keeps out those who join later, and those whose ids we no longer have.
    listings = published_listings().filter(study__in=audience.not_from)
    if ids := list(listings.values_list("remote_id", flat=True)):
        values["previous_studies_blocklist"] = ids
    filters: list[dict[str, Any]] = [
        {"filter_id": key, "selected_values": ids} for key, ids in values.items()
    ]
    for key, (lower, upper) in audience.ranges.items():
        _offer(offered, key)
        filters.append({"filter_id": key, "selected_range": {"lower": lower, "upper": upper}})
    return filters


def _offer(offered: Mapping[str, Any], key: str) -> Any:
    if key not in offered:
        raise InputError(
            f"Prolific does not offer the filter “{FILTER_NAMES[key]}” under the id {key}. "
            "Make the draft without it, and add it there."
        )
    return offered[key]


def _choice_ids(offer: Any, key: str, names: list[str]) -> list[str]:
    ids = {plain(label): choice for choice, label in offer["choices"].items()}
    for name in names:
        if plain(name) not in ids:
            near = get_close_matches(name.title(), offer["choices"].values(), n=1)
            hint = f" Did you mean {near[0]}?" if near else " Write its English name in full."
            raise InputError(f"{FILTER_NAMES[key]}: Prolific has no {quoted(name)}.{hint}")
    return [ids[plain(name)] for name in names]
