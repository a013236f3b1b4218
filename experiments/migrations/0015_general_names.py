"""Take one task's words out of the shared tables. Columns are renamed, so no big table is copied."""

from django.db import migrations


def hand_over(apps, schema_editor):
    """The showings on each side become an option, and the last pairing a record like any other."""
    for study in apps.get_model("experiments", "Study").objects.filter(task="forced-choice"):
        study.options["per_side"] = study.per_side
        if "paired_with" in study.provenance:
            study.provenance["built_with"] = study.provenance.pop("paired_with")
        study.save(update_fields=["options", "provenance"])


class Migration(migrations.Migration):
    # Filling the ledger reads items under their old names.
    dependencies = [("experiments", "0014_last_day"), ("judgments", "0004_fill_the_ledger")]

    operations = [
        migrations.RenameField("item", "ready_made", "reversible"),
        migrations.RenameField("stimulus", "adjective", "modifier"),
        migrations.RenameField("stimulus", "noun", "head"),
        migrations.RunPython(hand_over),
    ]
