"""Keep each version of a study's settings.

Only the present values were stored, but the log of changes says when each was last changed. So a
setting is known from that moment on, or from the start if it never changed, and unknown before.
"""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

OF_THE_STUDY = ("overlap", "planned_answers", "pay_per_answer", "currency")
OF_THE_PROTOCOL = (
    *("platform", "texts", "cap", "session_length", "lease_minutes", "gold_rate", "min_accuracy"),
    *("min_gold", "practice_trials", "quiz_trials", "fast_ms", "pay_excluded", "native_languages"),
    *("countries", "demographics", "language", "right_to_left"),
)


def first_versions(apps, schema_editor):
    alias = schema_editor.connection.alias
    protocols = apps.get_model("experiments", "Protocol").objects.using(alias)
    log = apps.get_model("accounts", "Change").objects.using(alias)
    versions = apps.get_model("experiments", "SettingsVersion").objects.using(alias)
    for protocol in protocols.select_related("study"):
        study, changed_at = protocol.study, {}
        for change in log.filter(team=study.team_id, text__startswith="Changed: ").order_by("at"):
            labels = change.text.removeprefix("Changed: ").split("; ")
            changed_at |= dict.fromkeys(labels, change.at)
        values, known_from = {}, {}
        for holder, names in ((study, OF_THE_STUDY), (protocol, OF_THE_PROTOCOL)):
            for name in names:
                values[name] = getattr(holder, name)
                label = str(holder._meta.get_field(name).verbose_name)
                known_from[name] = changed_at.get(label, study.created_at)
        values["pay_per_answer"] = f"{study.pay_per_answer:.4f}"
        for since in sorted(set(known_from.values())):
            known = {name: values[name] for name in values if known_from[name] <= since}
            versions.create(study=study, since=since, values=known)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), ("experiments", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="SettingsVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("values", models.JSONField(default=dict)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="settings_versions",
                        to="experiments.study",
                    ),
                ),
            ],
            options={"ordering": ["since", "id"]},
        ),
        migrations.RunPython(first_versions, migrations.RunPython.noop),
    ]
