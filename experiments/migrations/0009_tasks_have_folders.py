"""Hand each task its own tables, and give items and studies the fields that any task may use."""

from django.db import migrations, models

import experiments.registry

HANDED_OVER = {
    "Candidate": "rank_two_candidate",
    "Method": "rank_two_method",
    "Sentence": "rank_two_sentence",
    "Word": "forced_choice_word",
}


def keep_registers(apps, schema_editor):
    studies = apps.get_model("experiments", "Study")._base_manager
    for pk, register in list(studies.values_list("pk", "register")):
        if register:
            studies.filter(pk=pk).update(options={"register": register})


class Migration(migrations.Migration):
    dependencies = [("experiments", "0008_no_index_on_left")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable(*move) for move in HANDED_OVER.items()],
            state_operations=[migrations.DeleteModel(name) for name in HANDED_OVER],
        ),
        migrations.AddField("item", "columns", models.JSONField(blank=True, null=True)),
        migrations.AddField(
            "item", "condition", models.TextField(blank=True, db_default="", default="")
        ),
        migrations.AddField("item", "group", models.PositiveIntegerField(blank=True, null=True)),
        migrations.AddField("item", "details", models.JSONField(blank=True, null=True)),
        migrations.AddIndex(
            "item",
            models.Index(
                condition=models.Q(group__isnull=False),
                fields=["study", "group"],
                name="items_by_group",
            ),
        ),
        migrations.RemoveConstraint("stimulus", "one_phrase"),
        migrations.AddField("stimulus", "columns", models.JSONField(blank=True, null=True)),
        migrations.AlterField("gold", "label", models.CharField(max_length=10)),
        migrations.AlterField(
            "study",
            "task",
            models.CharField(choices=experiments.registry.task_choices, max_length=20),
        ),
        migrations.AddField("study", "options", models.JSONField(blank=True, default=dict)),
        migrations.RunPython(keep_registers),
    ]
