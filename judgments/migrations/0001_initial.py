import django.db.models.deletion
import django.utils.timezone
import judgments.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('experiments', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Annotator',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('pseudonym', models.CharField(default=judgments.models.new_pseudonym, max_length=100)),
                ('preview', models.BooleanField(default=False)),
                ('status', models.CharField(choices=[('working', 'Working'), ('completed', 'Completed'), ('left', 'Left early'), ('stopped', 'Stopped'), ('screened_out', 'Screened out'), ('failed_quiz', 'Failed the quiz'), ('full', 'Found no work'), ('withdrawn', 'Withdrawn')], default='working', max_length=12)),
                ('joined_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('last_seen_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('details', models.JSONField(default=dict)),
                ('token', models.CharField(default=judgments.models.new_token, max_length=48)),
                ('platform', models.CharField(choices=[('open', 'Open link'), ('prolific', 'Prolific'), ('sona', 'SONA'), ('connect', 'CloudResearch Connect')], default='open', max_length=20)),
                ('platform_id', models.CharField(blank=True, max_length=100)),
                ('platform_session', models.CharField(blank=True, max_length=100)),
                ('excluded', models.BooleanField(default=False)),
                ('decided_by_hand', models.BooleanField(default=False)),
                ('flags', models.JSONField(default=list)),
                ('answers', models.PositiveIntegerField(default=0)),
                ('real_answers', models.PositiveIntegerField(default=0)),
                ('gold_seen', models.PositiveIntegerField(default=0)),
                ('gold_right', models.PositiveIntegerField(default=0)),
                ('timed_answers', models.PositiveIntegerField(default=0)),
                ('total_ms', models.PositiveBigIntegerField(default=0)),
                ('fast_answers', models.PositiveIntegerField(default=0)),
                ('first_picks', models.PositiveIntegerField(default=0)),
                ('last_picks', models.PositiveIntegerField(default=0)),
                ('tab_leaves', models.PositiveIntegerField(default=0)),
                ('withdrawn_answers', models.PositiveIntegerField(default=0)),
                ('paid_answers', models.PositiveIntegerField(default=0)),
                ('dealt', models.PositiveIntegerField(default=0)),
                ('hand', models.JSONField(default=list)),
                ('training', models.JSONField(default=dict)),
                ('session_start', models.PositiveIntegerField(default=0)),
                ('holding', models.BooleanField(default=False)),
                ('lease_until', models.FloatField(default=0)),
                ('consent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='experiments.consentversion')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='annotators', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('order', models.JSONField()),
                ('choice', models.JSONField()),
                ('gold', models.BooleanField(default=False)),
                ('correct', models.BooleanField(null=True)),
                ('late', models.BooleanField(default=False)),
                ('response_ms', models.PositiveIntegerField(null=True)),
                ('answered_at', models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ('annotator', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='judgments.annotator')),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='answers', to='experiments.item')),
                ('study', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('excluded', models.BooleanField()),
                ('reason', models.CharField(max_length=500)),
                ('decided_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='judgments.annotator')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.AddIndex(
            model_name='annotator',
            index=models.Index(condition=models.Q(('holding', True)), fields=['study'], name='lease_holders'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(fields=('token',), name='one_token'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(fields=('study', 'pseudonym'), name='one_pseudonym'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(condition=models.Q(('platform_id', ''), _negated=True), fields=('study', 'platform', 'platform_id'), name='one_participant'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['study', 'id'], name='answers_in_order'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['item', 'annotator'], name='answers_by_item'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(condition=models.Q(('gold', True)), fields=['study', 'item', 'annotator', 'correct'], name='gold_answers'),
        ),
        migrations.AddConstraint(
            model_name='answer',
            constraint=models.UniqueConstraint(fields=('annotator', 'number'), name='one_answer_per_trial'),
        ),
    ]
