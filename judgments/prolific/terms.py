"""What a study's settings mean on Prolific: its reward, codes, places and hourly pay."""

import math
from decimal import ROUND_DOWN, ROUND_UP, Decimal

from django.db.models import F, Max, Sum

from common.public_address import annotators_url
from experiments.changes import real_items
from experiments.models import Study
from experiments.platforms import in_cents
from experiments.protocol import Platform
from judgments.prolific.models import ProlificStudy
from phraselab.errors import InputError

LEAST_HOURLY = {"GBP": Decimal("6.00"), "USD": Decimal("8.00")}
CENT = Decimal("0.01")


def batch_reward(study: Study) -> Decimal:
    """What one batch pays at today's settings."""
    return in_cents((study.protocol.session_length or 0) * study.pay_per_answer)


def codes_of(study: Study) -> dict[str, str]:
    """The completion codes that Prolific must know, by the protocol's field."""
    names = ["completed_code", "no_consent_code", "full_code", "failed_quiz_code"]
    if study.protocol.screening():
        names.append("screened_out_code")
    return {name: getattr(study.protocol, name) for name in names}


def unmet_needs(study: Study) -> list[tuple[str, str]]:
    """What to set before a draft can be made, each with the name of its settings page."""
    protocol, codes = study.protocol, codes_of(study).values()
    needs = [
        (protocol.platform == Platform.PROLIFIC, "Recruit through Prolific.", "recruitment"),
        (len(set(codes)) == len(codes), "Give each exit a code of its own.", "recruitment"),
        (protocol.session_length, "Set a session length, which one reward pays for.", "collection"),
        (study.pay_per_answer, "Set the pay per answer.", "pay"),
        (study.currency in LEAST_HOURLY, "Set the currency to GBP or USD, as on Prolific.", "pay"),
    ]
    return [(text, f"study-settings-{page}") for met, text, page in needs if not met]


def differences(listing: ProlificStudy) -> list[str]:
    """The settings that are no longer what Prolific has."""
    study = listing.study
    same = {
        "recruitment service": study.protocol.platform == Platform.PROLIFIC,
        "address": listing.link.startswith(annotators_url()),
        "completion codes": codes_of(study).items() <= listing.codes.items(),
        "session length": study.protocol.session_length == listing.covers,
        "pay": (batch_reward(study), study.currency) == (listing.reward, listing.currency),
    }
    return [name for name, agrees in same.items() if not agrees]


def people_needed(study: Study, batch: int) -> int:
    """The fewest people who could fill the design. Gold and exclusions may call for more."""
    lack = F("target") - F("answered")
    unfinished = real_items(study).filter(answered__lt=F("target"))
    lacking = unfinished.aggregate(all=Sum(lack, default=0), most=Max(lack, default=0))
    return max(math.ceil(lacking["all"] / min(batch, study.protocol.cap)), lacking["most"])


def hourly(reward: Decimal, seconds: float) -> Decimal:
    """What a reward comes to in an hour."""
    return (reward * 3600 / Decimal(seconds)).quantize(CENT, ROUND_DOWN)


def least_reward(currency: str, seconds: float) -> Decimal:
    """The lowest reward that Prolific allows for this much time."""
    return (LEAST_HOURLY[currency] * Decimal(seconds) / 3600).quantize(CENT, ROUND_UP)


def require_fair_pay(reward: Decimal, minutes: int, currency: str) -> None:
    """Refuse a reward under Prolific's hourly minimum."""
    if reward < (least := least_reward(currency, 60 * minutes)):
        raise InputError(
            f"{reward} {currency} for {minutes} minutes is {hourly(reward, 60 * minutes)} an hour, "
            f"and Prolific's minimum is {LEAST_HOURLY[currency]}. Raise the pay per answer until "
            f"a batch pays at least {least}."
        )
