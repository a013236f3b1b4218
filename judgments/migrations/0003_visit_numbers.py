from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("judgments", "0002_ledger")]

    operations = [
        migrations.AddField("submission", "number", models.PositiveIntegerField(default=1)),
    ]
