"""Making a study's draft on Prolific, discarding it, publishing it, and setting its budget."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.utils.html import linebreaks

from accounts.teams import log_change
from common.phrasing import counted, listed
from common.public_address import is_local
from experiments.lifecycle.states import set_state
from experiments.models import State, Study
from judgments.prolific import terms
from judgments.prolific.audience import Audience, filters_for
from judgments.prolific.client import ProlificClient, ProlificDoubt, ProlificRefusal, to_cents
from judgments.prolific.connection import connected, listing_for
from judgments.prolific.following import transition
from judgments.prolific.models import ListingStatus, ProlificStudy, listing_of
from judgments.prolific.polling import poll, poll_soon
from judgments.prolific.remote import read_listing
from phraselab.errors import InputError

_RETURNS = {  # the code's label on Prolific, and what it tells the worker
    "no_consent_code": ("NO_CONSENT", "You did not consent to take part."),
    "full_code": ("OTHER", "The study had no work left for you."),
    "failed_quiz_code": ("OTHER", "You did not pass the comprehension check in two tries."),
}


@dataclass(frozen=True)
class DraftRequest:
    """What Prolific needs to know besides the study's settings."""

    workspace: str
    project: str  # empty: a new one
    link: str
    name: str
    description: str
    minutes: int
    places: int
    devices: list[str]
    audience: Audience = field(default_factory=Audience)
    screen_out_reward: Decimal = Decimal(0)
    screen_outs: int = 0
    signed: bool = False


def projects(api: ProlificClient) -> list[tuple[str, list[tuple[str, str]]]]:
    """Each workspace's title with its projects, as choices of the form `workspace/project`."""
    found = []
    for workspace in api.each("workspaces/"):
        at = workspace["id"]
        own = [(f"{at}/{p['id']}", p["title"]) for p in api.each(f"workspaces/{at}/projects/")]
        found.append((workspace["title"], [*own, (f"{at}/", "A new project")]))
    return found


def make_draft(*, study: Study, user: Any, wanted: DraftRequest) -> ProlificStudy:
    """Make the unpublished study on Prolific. It costs nothing."""
    _check(study, wanted)
    with connected(study, user) as api:
        if listing_of(study):
            raise InputError("This study is on Prolific already.")
        if (currency := api.balance(wanted.workspace)[1]) != study.currency:
            raise InputError(
                f"That workspace pays in {currency}, and this study in {study.currency}. "
                "Change the currency under Pay in its settings."
            )
        reward = terms.batch_reward(study)
        listing = ProlificStudy(
            study=study,
            user=user,
            workspace=wanted.workspace,
            link=wanted.link,
            currency=currency,
            covers=study.protocol.session_length or 0,
            codes=terms.codes_of(study),
            audience=wanted.audience.in_words(),
            signed=wanted.signed,
            reward=reward,
            minutes=wanted.minutes,
            places=wanted.places,
            places_cost=api.cost(reward, wanted.places),
        )
        if wanted.screen_outs:
            listing.screen_out_cost = api.cost(wanted.screen_out_reward, wanted.screen_outs)
        draft = _draft(api, listing, wanted)
        try:
            listing.remote_id = api.once("POST", "studies/", json=draft).json()["id"]
        except ProlificDoubt as doubt:
            advice = "Try again. If a spare draft appears there, it costs nothing: delete it."
            raise InputError(f"{doubt} {advice}") from None
        listing.save()
    log_change(study.team, user, "Made the draft on Prolific")
    return listing


def _check(study: Study, wanted: DraftRequest) -> None:
    if needs := terms.unmet_needs(study):
        raise InputError(needs[0][0])
    if study.simulated:
        raise InputError("A simulated study admits nobody. Clone it first.")
    if is_local(wanted.link) and not is_local(settings.PROLIFIC_API):
        raise InputError("Prolific's workers cannot reach this computer. Give it a public address.")
    reward = terms.batch_reward(study)
    terms.require_fair_pay(reward, wanted.minutes, study.currency)
    paid_screen_outs = wanted.screen_outs and 0 < wanted.screen_out_reward < reward
    if study.protocol.screening() and not paid_screen_outs:
        raise InputError(f"Those who are screened out must be paid, and less than {reward}.")


def _draft(api: ProlificClient, listing: ProlificStudy, wanted: DraftRequest) -> dict[str, Any]:
    draft = {
        "name": wanted.name,
        "internal_name": listing.study.slug,
        "description": linebreaks(wanted.description, autoescape=True),
        "external_study_url": wanted.link,
        "prolific_id_option": "url_parameters",
        "total_available_places": wanted.places,
        "estimated_completion_time": wanted.minutes,
        "reward": to_cents(listing.reward),
        "device_compatibility": wanted.devices,
        "completion_codes": [_code(name, code, wanted) for name, code in listing.codes.items()],
        "filters": filters_for(api, listing.study, wanted.audience),
        "project": wanted.project,
    }
    if wanted.signed:
        draft["is_external_study_url_secure"] = True
    if not wanted.project:
        path = f"workspaces/{wanted.workspace}/projects/"
        draft["project"] = api.once("POST", path, json={"title": wanted.name}).json()["id"]
    return draft


def _code(name: str, code: str, wanted: DraftRequest) -> dict[str, Any]:
    action: dict[str, Any]
    if name == "completed_code":  # approving waits for the ledger and a look at the flags
        label, action = "COMPLETED", {"action": "MANUALLY_REVIEW"}
    elif name == "screened_out_code":
        label, action = "FIXED_SCREENOUT", {"action": "FIXED_SCREEN_OUT_PAYMENT"}
        action["fixed_screen_out_reward"] = to_cents(wanted.screen_out_reward)
        action["slots"] = wanted.screen_outs
    else:
        label, reason = _RETURNS[name]
        action = {"action": "REQUEST_RETURN", "return_reason": reason}
    return {"code": code, "code_type": label, "actions": [action]}


def discard_draft(*, study: Study, user: Any) -> None:
    """Delete the draft on Prolific, so that another can be made."""
    with connected(study, user) as api:
        listing = listing_for(study)
        try:
            read_listing(api, listing)
            if not listing.published:
                api.send("DELETE", f"studies/{listing.remote_id}/")
        except ProlificRefusal as refusal:
            if refusal.status != 404:  # it was deleted there
                raise
        if listing.published:
            listing.save()
            raise InputError("The study is published on Prolific. Close it instead.")
        listing.delete()
    log_change(study.team, user, "Discarded the draft on Prolific")


def publish(*, study: Study, user: Any, cost: Decimal, budget: Decimal) -> None:
    """Open the study and publish it on Prolific, if it still has the `cost` that was confirmed."""
    with connected(study, user) as api:
        listing = listing_for(study)
        read_listing(api, listing)
        listing.save()
        _check_draft(api, listing, cost, budget)
        set_state(study=study, state=State.OPEN, user=user)
        # Stored first: whatever becomes of the call, a poll finds out what Prolific did.
        listing.status, listing.budget, listing.user = ListingStatus.PUBLISHING, budget, user
        poll_soon(listing)
        text = f"{counted(listing.places, 'place')} for {cost} {listing.currency}"
        log_change(study.team, user, f"Asked Prolific to publish {text}, within {budget}")
        try:
            transition(api, listing, "PUBLISH")
        except InputError:
            poll(api, listing)
            if not listing.published:
                raise
        listing.save()


def _check_draft(
    api: ProlificClient, listing: ProlificStudy, cost: Decimal, budget: Decimal
) -> None:
    currency = listing.currency
    if listing.published:
        raise InputError("The study is published already.")
    if changed := terms.differences(listing):
        raise InputError(
            f"The draft differs from the study in its {listed(changed)}. Discard it first."
        )
    if listing.cost != cost:
        raise InputError(f"The draft now costs {listing.cost} {currency}. Confirm that amount.")
    terms.require_fair_pay(listing.reward, listing.minutes, currency)
    _check_budget(listing, budget)
    if (available := api.balance(listing.workspace)[0]) < cost:
        raise InputError(
            f"The workspace has {available} {currency}, and this costs {cost}. Add funds."
        )


def _check_budget(listing: ProlificStudy, budget: Decimal) -> None:
    if budget < listing.cost:
        raise InputError(f"The budget must cover the places: {listing.cost} {listing.currency}.")


def set_budget(*, study: Study, user: Any, budget: Decimal) -> None:
    """Set the budget. From now on this researcher's token polls the study and adds its places."""
    with connected(study, user) as api:
        listing = listing_for(study)
        read_listing(api, listing)  # which shows that their token reaches it
        _check_budget(listing, budget)
        listing.budget, listing.user = budget, user
        poll_soon(listing)
    log_change(study.team, user, f"Set the budget on Prolific to {budget} {listing.currency}")
