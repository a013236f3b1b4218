"""Each version of a study's settings, with the time from which it held.

An answer was given under the version that held at its time, so storing one costs nothing more.
"""

from typing import Any

from django.db import models
from django.utils import timezone

_OF_THE_STUDY = ("overlap", "planned_answers", "pay_per_answer", "currency", "fixed_sides")


class SettingsVersion(models.Model):
    """The settings from `since` until the next version. A name that `values` lacks is unknown."""

    study = models.ForeignKey("experiments.Study", models.CASCADE, related_name="settings_versions")
    since = models.DateTimeField(default=timezone.now)
    values = models.JSONField(default=dict)

    class Meta:
        ordering = ["since", "id"]

    def __str__(self) -> str:
        return f"Settings since {self.since:%Y-%m-%d %H:%M}"


def record_settings(study: Any) -> None:
    """Keep the settings as they now stand, unless the latest version already has them."""
    values = present_settings(study)
    latest = study.settings_versions.last()
    if latest is None or latest.values != values:
        study.settings_versions.create(values=values)


def present_settings(study: Any) -> dict[str, Any]:
    """The settings that bear on collection, as JSON values that are fit to publish."""
    protocol = study.protocol
    # Completion codes and URLs are left out: whoever has them can claim pay.
    groups = [names for group, names in protocol.GROUPS.items() if group != "Recruitment"]
    names = ["platform", "texts", *(name for names in groups for name in names)]
    values = {name: getattr(study, name) for name in _OF_THE_STUDY}
    values["pay_per_answer"] = f"{study.pay_per_answer:.4f}"
    if study.task_app.part("design").DESIGN.options:
        values["options"] = study.options
    return values | {name: getattr(protocol, name) for name in names}
