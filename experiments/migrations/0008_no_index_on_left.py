"""Drop an index that made a large design slow to write, and that queries hardly used."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0007_protect_corpus"),
    ]

    operations = [
        migrations.AlterField(
            model_name="item",
            name="left",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="experiments.stimulus",
            ),
        ),
    ]
