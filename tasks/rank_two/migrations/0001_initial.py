"""Take over the tables that lower apps have handed over, rows and all."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('experiments', '0010_drop_register'),
    ]

    tables = [
        migrations.CreateModel(
            name='Method',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=30)),
                ('scores', models.JSONField()),
                ('graded', models.BooleanField()),
                ('study', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='own_methods', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Sentence',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('digest', models.CharField(max_length=32)),
                ('struck', models.BooleanField(default=False)),
                ('study', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='sentences', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Candidate',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('variant', models.PositiveIntegerField(default=0)),
                ('methods', models.JSONField(default=list)),
                ('study', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.CASCADE, related_name='candidates', to='experiments.study')),
                ('sentence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rank_two.sentence')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rank_two.sentence')),
            ],
        ),
        migrations.AddConstraint(
            model_name='sentence',
            constraint=models.UniqueConstraint(fields=('study', 'digest'), name='one_sentence'),
        ),
    ]
    operations = [migrations.SeparateDatabaseAndState(state_operations=tables)]
