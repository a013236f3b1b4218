"""A step of its own: PostgreSQL may refuse to alter a table whose rows have just been changed."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("experiments", "0015_general_names")]

    operations = [migrations.RemoveField("study", "per_side")]
