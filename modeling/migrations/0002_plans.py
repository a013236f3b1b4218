"""Store each study's latest plan, which used to be its job's result only.

What such a plan was simulated on is not known, so it is shown as out of date. Pay and the share of
gold came from the study, and follow it again; the other assumptions are kept as stated.
"""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

FROM_THE_STUDY = ("pay_per_answer", "gold_share")


def store_plans(apps, schema_editor):
    alias = schema_editor.connection.alias
    jobs = apps.get_model("jobs", "Job").objects.using(alias)
    done = jobs.filter(function="modeling.planning.work.plan", state="done").order_by("-id")
    studies = apps.get_model("experiments", "Study").objects.using(alias)
    for study, team in studies.values_list("pk", "team"):
        if job := done.filter(team=team).values("result", "finished_at", "created_at").first():
            assumed = job["result"]["assumptions"]
            apps.get_model("modeling", "Plan").objects.using(alias).create(
                study_id=study,
                created_at=job["finished_at"] or job["created_at"],
                stated={name: assumed[name] for name in assumed if name not in FROM_THE_STUDY},
                **{name: job["result"][name] for name in ("assumptions", "items", "currency", "sizes")},
            )


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0001_initial"),
        ("jobs", "0001_initial"),
        ("modeling", "0001_initial"),
    ]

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
                ("stated", models.JSONField(default=dict)),
                ("design", models.JSONField(default=dict)),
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
