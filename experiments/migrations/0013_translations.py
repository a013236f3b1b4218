"""Offer translations, without changing the words of a study that is set to a language already."""

from django.db import migrations, models


def keep_wording(apps, schema_editor):
    apps.get_model("experiments", "Protocol").objects.exclude(language="en").update(translate=False)
    for version in apps.get_model("experiments", "SettingsVersion").objects.all():
        if "language" in version.values:
            version.values["translate"] = version.values["language"] == "en"
            version.save()


class Migration(migrations.Migration):
    dependencies = [("experiments", "0012_times_rejected")]

    operations = [
        migrations.AlterField(
            "protocol",
            "right_to_left",
            models.BooleanField(
                default=False, help_text="For your own texts in Persian, Urdu and the like."
            ),
        ),
        migrations.AddField(
            "protocol",
            "translate",
            models.BooleanField(
                default=True,
                help_text="It replaces every text that you have not changed.",
                verbose_name="use the built-in translation, where there is one",
            ),
        ),
        migrations.RunPython(keep_wording),
    ]
