"""Store each study's latest plan, which used to be its job's result only.

What such a plan was simulated on is not known, so it has no basis and is shown as out of date.
"""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def store_plans(apps, schema_editor):
    alias = schema_editor.connection.alias
    jobs = apps.get_model("jobs", "Job").objects.using(alias)
    done = jobs.filter(function="modeling.planning.work.plan", state="done").order_by("-id")
    studies = apps.get_model("experiments", "Study").objects.using(alias)
    for study, team in studies.values_list("pk", "team"):
        if job := done.filter(team=team).values("result", "finished_at", "created_at").first():
            apps.get_model("modeling", "Plan").objects.using(alias).create(
                study_id=study,
                created_at=job["finished_at"] or job["created_at"],
                **{name: job["result"][name] for name in ("assumptions", "items", "currency", "sizes")},
            )


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0001_initial"),
        ("jobs", "0001_initial"),
        ("modeling", "0001_initial"),
    ]

    run_before = [("jobs", "0004_rename_functions")]  # plans are found under their old name

    operations = [
        migrations.CreateModel(
            name="Plan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("basis", models.JSONField(default=dict)),
                ("assumptions", models.JSONField(default=dict)),
                ("items", models.PositiveIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("sizes", models.JSONField(default=list)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="plan",
                        to="experiments.study",
                    ),
                ),
            ],
        ),
        migrations.RunPython(store_plans, migrations.RunPython.noop),
    ]
