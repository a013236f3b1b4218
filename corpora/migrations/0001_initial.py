import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Corpus',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(unique=True)),
                ('ready', models.BooleanField(default=False, help_text='Whether its tokens are stored.')),
                ('tokens', models.BigIntegerField(default=0)),
                ('sentences', models.BigIntegerField(default=0)),
                ('reading', models.JSONField(default=dict, help_text='The settings its files are read with.')),
                ('summary', models.JSONField(default=dict, help_text='Its files, formats and commonest words.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('team', models.OneToOneField(editable=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.team')),
            ],
            options={
                'verbose_name_plural': 'corpora',
                'ordering': ['name'],
            },
        ),
    ]
