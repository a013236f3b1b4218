from django.db import migrations

from judgments.migrations._release_1 import upgrade_study


def fill(apps, schema_editor):
    people = apps.get_model("judgments", "Annotator").objects
    for study in set(people.values_list("study", flat=True)):
        rows = people.filter(study=study).values(
            "pk", "paid_answers", "withdrawn_answers", "platform_session"
        )
        upgrade_study(apps, study, {row["pk"]: row for row in rows})


class Migration(migrations.Migration):
    dependencies = [("judgments", "0003_visit_numbers"), ("experiments", "0005_repair_designs")]

    operations = [migrations.RunPython(fill)]
