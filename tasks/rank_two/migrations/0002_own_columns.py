from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("rank_two", "0001_initial")]

    operations = [
        migrations.AddField("sentence", "columns", models.JSONField(blank=True, null=True)),
    ]
