from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("experiments", "0013_translations")]

    operations = [
        migrations.AddField(
            "protocol",
            "last_day",
            models.DateField(
                blank=True,
                help_text="When this day ends, in UTC, the study pauses: nobody new joins. Leave empty for none.",
                null=True,
                verbose_name="last day to join",
            ),
        ),
    ]
