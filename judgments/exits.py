"""The ways out of a study: the code and link for the service, what to do next, and the pay."""

from typing import TypedDict

from experiments.platforms import PROLIFIC_EXIT, with_parameter
from experiments.protocol import Platform, Protocol
from judgments.models import Annotator, Status, Submission
from judgments.refusal import unknown_token

# Exits that leave no annotator behind. The others are the values of Status.
NO_CONSENT, PAUSED, CLOSED, ERASED = "no_consent", "paused", "closed", "erased"
REASONS = [*Status.values[1:], NO_CONSENT, PAUSED, CLOSED, ERASED]
# A new session gives these people their old exit again, with no code.
BARRED = (Status.STOPPED, Status.SCREENED_OUT, Status.FAILED_QUIZ, Status.WITHDRAWN)
PAY = ["complete", "bonus", "screen_out", "by_researcher", "unknown", "none"]
NEXT = ["submit", "give_back", "pass_on", "close"]


class Exit(TypedDict):
    """What a person's last page tells them: why they are done, and about their pay."""

    reason: str
    code: str
    url: str
    platform: str  # the service's name
    pay: str  # of PAY; the page shows the text named pay_…
    next: str  # of NEXT; the page shows the text named next_…


def preview_exit(reason: str) -> Exit:
    """The exit from a preview, which does not give away the real codes."""
    code = "PREVIEW" if reason == Status.COMPLETED else ""
    return Exit(reason=reason, code=code, url="", platform="", pay="none", next="close")


def unpaid_exit(protocol: Protocol, reason: str, platform: str, *, coded: bool = True) -> Exit:
    """The exit of a visit that earned no reward. Prolific has a code for some of these."""
    codes = {
        NO_CONSENT: protocol.no_consent_code,
        Status.SCREENED_OUT: protocol.screened_out_code,
        Status.FAILED_QUIZ: protocol.failed_quiz_code,
        **dict.fromkeys((Status.FULL, PAUSED, CLOSED), protocol.full_code),
    }
    code = codes.get(reason, "") if coded and platform == Platform.PROLIFIC else ""
    step = "give_back" if platform in (Platform.PROLIFIC, Platform.CONNECT) else "close"
    return Exit(
        reason=reason,
        code=code,
        url=code and with_parameter(PROLIFIC_EXIT, "cc", code),
        platform="" if platform == Platform.OPEN else Platform(platform).label,
        pay="screen_out" if code and reason == Status.SCREENED_OUT else "none",
        next="submit" if code else step,
    )


def visit_exit(submission: Submission) -> Exit:
    """The exit of a visit that has ended. Its code stays, whatever happens to the person later."""
    people = Annotator.objects.select_related("study__protocol")
    if not (person := people.filter(pk=submission.annotator_id or 0).first()):
        raise unknown_token()
    protocol, platform, reason = person.study.protocol, submission.platform, submission.status
    came_back_barred = reason == Status.FULL and person.status in BARRED
    if came_back_barred or person.status == Status.WITHDRAWN:
        reason = person.status
    way_out = unpaid_exit(protocol, reason, platform, coded=not came_back_barred)
    rates = list(submission.earnings.values_list("rate", flat=True))
    withheld = person.excluded and not protocol.pay_excluded
    if rates and not withheld:
        paid_by = "by_researcher" if platform == Platform.OPEN else "bonus"
        way_out["pay"] = paid_by if any(rates) else "unknown"
    if submission.rewarded:
        _reward(way_out, submission, protocol, person.platform_id)
    return way_out


def _reward(way_out: Exit, submission: Submission, protocol: Protocol, platform_id: str) -> None:
    platform, code = submission.platform, protocol.completed_code
    url = protocol.completion_url if platform == protocol.platform else ""
    if platform != Platform.OPEN:
        way_out["pay"] = "complete"
    if platform == Platform.CONNECT and submission.status == Status.STOPPED:
        # Connect forbids its completion link after failed checks; the approval list pays them.
        way_out["next"] = "close"
        return
    if platform == Platform.PROLIFIC:
        url = with_parameter(PROLIFIC_EXIT, "cc", code)
    elif platform == Platform.SONA and url:
        code, url = "", with_parameter(url, "survey_code", platform_id)
    way_out["code"], way_out["url"] = code, url
    way_out["next"] = "submit" if url and platform != Platform.OPEN else "pass_on"
