"""Let edits stage rows and studies be unseen; record sides, and why rows are out of use."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0003_failed_quiz_code"),
    ]

    operations = [
        migrations.CreateModel(
            name="UnfinishedEdit",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="experiments.study",
                    ),
                ),
                ("committed", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="candidate",
            name="variant",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="gold",
            name="discarded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="item",
            name="import_number",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="ready_made",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="item",
            name="turned",
            field=models.IntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="item",
            name="replaced",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="stimulus",
            name="converged",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="stimulus",
            name="struck_by",
            field=models.CharField(
                blank=True,
                choices=[("hand", "Hand"), ("word", "Word"), ("replacement", "Replacement")],
                default="",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="creation_key",
            field=models.CharField(editable=False, max_length=64, null=True, unique=True),
        ),
        migrations.AddField(
            model_name="study",
            name="fixed_sides",
            field=models.BooleanField(
                default=False,
                help_text="For options such as Yes and No. Otherwise each ready pair is shown in both orders equally often, so that a liking for one side cancels out.",
                verbose_name="keep ready pairs on their sides",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="unseen",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AlterField(
            model_name="candidate",
            name="study",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="candidates",
                to="experiments.study",
            ),
        ),
        migrations.AlterField(
            model_name="gold",
            name="study",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="gold",
                to="experiments.study",
            ),
        ),
        migrations.AlterField(
            model_name="item",
            name="study",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="experiments.study",
            ),
        ),
        migrations.AlterField(
            model_name="method",
            name="study",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="own_methods",
                to="experiments.study",
            ),
        ),
        migrations.AlterField(
            model_name="sentence",
            name="study",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sentences",
                to="experiments.study",
            ),
        ),
        migrations.AlterField(
            model_name="stimulus",
            name="study",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="stimuli",
                to="experiments.study",
            ),
        ),
        migrations.AlterField(
            model_name="word",
            name="study",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="words",
                to="experiments.study",
            ),
        ),
        migrations.CreateModel(
            name="EditStep",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("function", models.CharField(max_length=200)),
                ("arguments", models.TextField()),
                (
                    "edit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="experiments.unfinishededit",
                    ),
                ),
            ],
        ),
    ]
