from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("judgments", "0004_fill_the_ledger")]

    operations = [
        migrations.RemoveField("annotator", "paid_answers"),
        migrations.RemoveField("annotator", "withdrawn_answers"),
        migrations.RemoveField("annotator", "platform_session"),
    ]
