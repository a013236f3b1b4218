import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0002_reset_links'),
        ('corpora', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='ScoreSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='Of its folder, and in links.', max_length=200)),
                ('title', models.TextField()),
                ('phrases', models.IntegerField()),
                ('simulated', models.BooleanField(default=False)),
                ('stamp', models.CharField(help_text='A hash of its scores.', max_length=64)),
                ('trained_stamp', models.CharField(blank=True, help_text='Of those trained on.', max_length=64)),
                ('trained_space', models.CharField(blank=True, help_text='When the space that it was trained on was built.', max_length=64)),
                ('corpus', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='score_sets', to='corpora.corpus')),
                ('team', models.ForeignKey(help_text='Who may use it or see that it exists.', on_delete=django.db.models.deletion.CASCADE, related_name='+', to='accounts.team')),
            ],
            options={
                'ordering': ['title', 'name'],
                'constraints': [models.UniqueConstraint(fields=('corpus', 'name'), name='one_score_set')],
            },
        ),
    ]
