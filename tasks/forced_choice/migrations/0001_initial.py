"""Take over the tables that lower apps have handed over, rows and all."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('experiments', '0010_drop_register'),
        ('modeling', '0003_hand_over_predictor_source'),
    ]

    tables = [
        migrations.CreateModel(
            name='PredictorSource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stamp', models.CharField(max_length=100)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='predictor_source', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Word',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('adjective', 'Adjective'), ('noun', 'Noun')], max_length=10)),
                ('text', models.TextField()),
                ('frequency', models.BigIntegerField(default=0)),
                ('sensitive', models.BooleanField(default=False)),
                ('struck', models.BooleanField(default=False)),
                ('study', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='words', to='experiments.study')),
            ],
        ),
    ]
    operations = [migrations.SeparateDatabaseAndState(state_operations=tables)]
