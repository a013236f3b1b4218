"""The ways out of a study, each with the code and link that the recruitment service expects."""

from typing import TypedDict

from experiments.platforms import PROLIFIC_EXIT, with_parameter
from experiments.protocol import Platform, Protocol
from judgments.models import Status

# Exits that leave no annotator behind. The others are the values of Status.
NO_CONSENT, PAUSED, CLOSED, ERASED = "no_consent", "paused", "closed", "erased"
REASONS = [*Status.values[1:], NO_CONSENT, PAUSED, CLOSED, ERASED]


class Exit(TypedDict):
    reason: str
    code: str
    url: str
    platform: str  # its name, for the link back


def plain_exit(reason: str) -> Exit:
    return {"reason": reason, "code": "", "url": "", "platform": ""}


def exit_for(protocol: Protocol, reason: str, *, platform: str, platform_id: str = "") -> Exit:
    # Connect forbids its completion link after failed checks; the approval list pays those people.
    paid_anyway = protocol.pay_excluded and platform != Platform.CONNECT
    completed = reason == Status.COMPLETED or (reason == Status.STOPPED and paid_anyway)
    code = protocol.completed_code if completed else ""
    url = protocol.completion_url if completed and platform == protocol.platform else ""
    if platform == Platform.PROLIFIC:
        code = code or _prolific_code(protocol, reason)
        url = code and with_parameter(PROLIFIC_EXIT, "cc", code)
    elif platform == Platform.SONA and url:
        code, url = "", with_parameter(url, "survey_code", platform_id)
    name = Platform(platform).label if url and platform != Platform.OPEN else ""
    return {"reason": reason, "code": code, "url": url, "platform": name}


def _prolific_code(protocol: Protocol, reason: str) -> str:
    if reason in (Status.SCREENED_OUT, Status.FAILED_QUIZ):
        return protocol.screened_out_code
    if reason in (Status.FULL, PAUSED, CLOSED):
        return protocol.full_code
    return protocol.no_consent_code if reason == NO_CONSENT else ""
