"""A corpus cannot be deleted while a study uses it."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0003_adopt_score_sets"),
        ("experiments", "0006_compute_balance"),
    ]

    operations = [
        migrations.AlterField(
            model_name="study",
            name="corpus",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="studies",
                to="corpora.corpus",
            ),
        ),
    ]
