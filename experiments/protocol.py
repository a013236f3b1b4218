"""How a study treats the people who answer it: limits, quality control, recruitment, wording."""

import hashlib
import re
import secrets

from django.core.exceptions import ValidationError
from django.core.validators import (
    MaxValueValidator,
    MinValueValidator,
    RegexValidator,
    URLValidator,
)
from django.db import models

from experiments.languages import is_right_to_left, translation_for
from experiments.texts import validate_texts, wording

SCREENING = {"native_language": "native language", "country": "country of residence"}


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    """Validators for a number from `low` to `high`."""
    return [MinValueValidator(low), MaxValueValidator(high)]


def new_code() -> str:
    """Eight characters that are hard to misread."""
    return "".join(secrets.choice("ACDEFHJKMNPRTWXY34679") for _ in range(8))


def code_field(label: str, help_text: str) -> models.CharField:
    """A field for a code that a recruitment service knows, random by default."""
    letters = RegexValidator(r"^[A-Za-z0-9_-]+\Z", "Use letters, digits, - and _ only.")
    return models.CharField(
        label, max_length=40, default=new_code, validators=[letters], help_text=help_text
    )


class Platform(models.TextChoices):
    OPEN = "open", "Open link"
    PROLIFIC = "prolific", "Prolific"
    SONA = "sona", "SONA"
    CONNECT = "connect", "CloudResearch Connect"


class Protocol(models.Model):
    """A study's rules for people: workload, quality, screening, recruitment and wording."""

    # The settings forms show the fields in these groups.
    GROUPS = {
        "Workload": ["cap", "session_length", "lease_minutes"],
        "Quality control": [
            "gold_rate", "min_accuracy", "min_gold", "practice_trials", "quiz_trials", "fast_ms",
            "pay_excluded",
        ],
        "Screening": ["native_languages", "countries", "demographics"],
        "Recruitment": [
            "platform", "completion_url", "completed_code", "no_consent_code", "screened_out_code",
            "failed_quiz_code", "full_code", "last_day",
        ],
        "Language": ["language", "translate", "right_to_left"],
    }  # fmt: skip

    study = models.OneToOneField("experiments.Study", models.CASCADE, related_name="protocol")

    cap = models.PositiveIntegerField(
        "most answers per person",
        default=1000,
        validators=between(1, 1_000_000),
        help_text="Hidden gold counts; practice and the quiz do not.",
    )
    session_length = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=between(1, 1_000_000),
        help_text="Answers in one paid batch. Leave empty to let people stop when they like.",
    )
    lease_minutes = models.FloatField(
        "minutes before unanswered work returns to the pool",
        default=5,
        validators=between(0.01, 1440),
        help_text="Counted from a person's last activity.",
    )

    gold_rate = models.FloatField(
        "share of hidden gold",
        default=0.1,
        validators=between(0, 0.2),
        help_text="The share in the long run. A person's first trials have four times as much.",
    )
    min_accuracy = models.FloatField(
        "lowest accuracy on gold",
        default=0.7,
        validators=between(0, 0.99),
        help_text="People below this are stopped, once bad luck is ruled out. 0 stops nobody.",
    )
    min_gold = models.PositiveIntegerField(
        "gold answers before anyone is stopped", default=6, validators=between(1, 1000)
    )
    practice_trials = models.PositiveIntegerField(
        default=0,
        validators=between(0, 50),
        help_text="Shown first, each followed by the expected answer. Needs gold.",
    )
    quiz_trials = models.PositiveIntegerField(
        "entry quiz questions",
        default=0,
        validators=between(0, 50),
        help_text="Passed at the lowest accuracy above, with two tries. Needs gold.",
    )
    fast_ms = models.PositiveIntegerField(
        "fastest believable answer, in milliseconds",
        default=600,
        validators=between(0, 600_000),
        help_text="People who are often faster are flagged, not excluded.",
    )
    pay_excluded = models.BooleanField(
        "pay excluded people",
        default=True,
        help_text="Prolific does not accept failed gold as a reason to withhold pay.",
    )

    native_languages = models.CharField(
        max_length=500,
        blank=True,
        validators=[
            RegexValidator(r"^[\s,;]*([A-Za-z]{2,3}\b[\s,;]*)*\Z", "Use codes, such as: en, de")
        ],
        help_text="Admit only these, as language codes: en, de. Leave empty not to ask.",
    )
    countries = models.CharField(
        max_length=1000,
        blank=True,
        validators=[
            RegexValidator(r"^[\s,;]*([A-Za-z]{2}\b[\s,;]*)*\Z", "Use two letters each: US, GB")
        ],
        help_text="Admit only their residents, as codes: US, GB. Leave empty not to ask.",
    )
    demographics = models.TextField(
        "optional questions",
        max_length=5000,
        blank=True,
        help_text="One a line, with any choices after bars: Age | under 30 | 30 to 59 | 60 or over",
    )

    platform = models.CharField(
        "recruit through", max_length=10, choices=Platform, default=Platform.OPEN
    )
    completion_url = models.URLField(
        "completion URL",
        max_length=1000,
        blank=True,
        validators=[URLValidator(schemes=["http", "https"])],
        help_text="SONA: the client-side completion URL. Connect: the redirect URL. "
        "Open link: any page to go on to. Prolific needs none.",
    )
    completed_code = code_field("code for completing", "Shown once every answer is stored.")
    no_consent_code = code_field("code for no consent", "On Prolific, ask for a return.")
    screened_out_code = code_field(
        "code for screened out", "On Prolific, make it a paid screen-out."
    )
    failed_quiz_code = code_field("code for a failed quiz", "On Prolific, ask for a return.")
    full_code = code_field(
        "code for no work",
        "The study is full, paused or closed, or the person has taken part already. "
        "On Prolific, ask for a return.",
    )

    last_day = models.DateField(
        "last day to join",
        null=True,
        blank=True,
        help_text="When this day ends, in UTC, the study pauses: nobody new"
        " joins. Leave empty for none.",
    )

    language = models.CharField(
        "language of the page",
        max_length=35,
        default="en",
        validators=[
            RegexValidator(
                r"^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-[0-9]{3})?\Z",
                "Use a language tag, such as en, he or pt-BR.",
            )
        ],
        help_text="A tag such as en, he or pt-BR. Screen readers choose their voice by it.",
    )
    translate = models.BooleanField(
        "use the built-in translation, where there is one",
        default=True,
        help_text="It replaces every text that you have not changed.",
    )
    right_to_left = models.BooleanField(
        default=False, help_text="For your own texts in Persian, Urdu and the like."
    )
    texts = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_texts],
        help_text="The texts that differ from the defaults, by name.",
    )

    def __str__(self) -> str:
        return f"Protocol of {self.study}"

    def clean(self) -> None:
        if self.platform in (Platform.SONA, Platform.CONNECT) and not self.completion_url:
            name = self.get_platform_display()
            raise ValidationError(f"{name} needs its completion URL to give people credit.")

    def wording(self) -> dict[str, str]:
        task, title = self.study.task, self.study.title
        return wording(task=task, title=title, changed=self.texts, language=self.translation)

    @property
    def translation(self) -> str:
        """The built-in translation that the study uses; empty for none."""
        return translation_for(self.language) if self.translate else ""

    @property
    def direction(self) -> str:
        """The page's direction, as HTML names it."""
        return "rtl" if self.right_to_left or is_right_to_left(self.translation) else "ltr"

    def screening(self) -> dict[str, list[str]]:
        """The accepted answers to each screening question that is asked."""
        accepted = {
            "native_language": re.findall(r"\w+", self.native_languages.lower()),
            # People write UK; the standard's code is GB.
            "country": re.findall(r"\w+", self.countries.upper().replace("UK", "GB")),
        }
        return {question: codes for question, codes in accepted.items() if codes}

    def optional_questions(self) -> dict[str, list[str]]:
        """Each demographic question with its choices; none means free text."""
        lines = ([p.strip() for p in line.split("|")] for line in self.demographics.splitlines())
        return {question: list(filter(None, choices)) for question, *choices in lines if question}


def consent_digest(text: str) -> str:
    """A short hash that identifies one wording of the consent text."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class ConsentVersion(models.Model):
    """A consent text that somebody agreed to. It is made when they join and never changes."""

    study = models.ForeignKey("experiments.Study", models.CASCADE, related_name="consent_versions")
    digest = models.CharField(max_length=16)
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_consent_text")]

    def __str__(self) -> str:
        return self.digest
