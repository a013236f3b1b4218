"""What each recruitment service puts in the entry link, and where it wants people sent back."""

from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from urllib.parse import parse_qsl, urlencode, urlsplit

from experiments.protocol import Platform

PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete"


@dataclass(frozen=True)
class Entry:
    """The names of a service's parameters."""

    participant: str
    # Known only to the participant and the service, so it proves who is coming back.
    session: str | None = None
    template: dict[str, str] = field(default_factory=dict)  # empty: the service adds its own


ENTRIES: dict[str, Entry] = {
    Platform.PROLIFIC: Entry(
        "PROLIFIC_PID",
        "SESSION_ID",
        {name: f"{{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")},
    ),
    Platform.SONA: Entry("survey_code", template={"survey_code": "%SURVEY_CODE%"}),
    Platform.CONNECT: Entry("participantId", "assignmentId"),
}


def entry_link(study_url: str, platform: str) -> str:
    """The link to paste into the service, with the placeholders that it fills in."""
    template = ENTRIES[platform].template if platform in ENTRIES else {}
    query = "&".join(f"{name}={placeholder}" for name, placeholder in template.items())
    return f"{study_url}?{query}" if query else study_url


def with_parameter(url: str, name: str, value: str) -> str:
    """The address with one query parameter added or replaced."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True)) | {name: value}
    return parts._replace(query=urlencode(query)).geturl()


def in_cents(amount: Decimal) -> Decimal:
    """An amount as a service pays it. Nothing else rounds money."""
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
