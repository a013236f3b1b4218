from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("experiments", "0009_tasks_have_folders")]

    operations = [migrations.RemoveField("study", "register")]
