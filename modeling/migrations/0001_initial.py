import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('experiments', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='PredictorSource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stamp', models.CharField(max_length=100)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='predictor_source', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Result',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('stamp', models.CharField(max_length=100)),
                ('judgments', models.PositiveIntegerField()),
                ('answer_ids', models.BinaryField()),
                ('digest', models.CharField(max_length=64)),
                ('versions', models.JSONField()),
                ('analysis', models.JSONField()),
                ('effects', models.JSONField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='results', to='experiments.study')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
    ]
