import django.core.validators
import django.db.models.deletion
import experiments.models
import experiments.protocol
import experiments.texts
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('corpora', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(help_text='Annotators see it in their link.', max_length=60, unique=True, verbose_name='short name')),
                ('title', models.CharField(max_length=200)),
                ('task', models.CharField(choices=[('forced-choice', 'Forced choice'), ('rank-two', 'Rank two')], max_length=20)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('preview', 'Preview'), ('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed')], default='draft', max_length=10)),
                ('simulated', models.BooleanField(default=False)),
                ('seed', models.PositiveIntegerField(default=1, help_text='The same seed and settings give the same stimuli and pairs.', validators=[django.core.validators.MaxValueValidator(2147483647)])),
                ('overlap', models.PositiveIntegerField(default=1, help_text='How many different people answer each item.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000)], verbose_name='answers per item')),
                ('per_side', models.PositiveSmallIntegerField(default=5, help_text='How often the balanced design puts each phrase on the left, and on the right.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)], verbose_name='showings on each side')),
                ('planned_answers', models.PositiveIntegerField(blank=True, help_text='Results are marked interim until this many answers. Empty means all of them.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000000)])),
                ('pay_per_answer', models.DecimalField(decimal_places=4, default=Decimal('0'), help_text='In whole units: 0.02 is two cents. Used for costs and payment lists.', max_digits=8, validators=[django.core.validators.MinValueValidator(Decimal('0'))])),
                ('currency', models.CharField(default='USD', max_length=3, validators=[django.core.validators.RegexValidator('^[A-Z]{3}\\Z', 'Use three capital letters, such as EUR.')])),
                ('provenance', models.JSONField(blank=True, default=dict)),
                ('sensitive_words', models.JSONField(blank=True, null=True)),
                ('register', models.JSONField(blank=True, default=list)),
                ('needs_pairing', models.BooleanField(default=False)),
                ('preview_key', models.CharField(default=experiments.models.new_preview_key, max_length=32)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('corpus', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='studies', to='corpora.corpus')),
                ('team', models.OneToOneField(editable=False, on_delete=django.db.models.deletion.CASCADE, to='accounts.team')),
            ],
            options={
                'verbose_name_plural': 'studies',
            },
        ),
        migrations.CreateModel(
            name='Stimulus',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('adjective', models.TextField(blank=True, default='')),
                ('noun', models.TextField(blank=True, default='')),
                ('struck', models.BooleanField(default=False)),
                ('expected_count', models.FloatField(blank=True, null=True)),
                ('predictors', models.JSONField(blank=True, default=dict)),
                ('uploaded', models.JSONField(blank=True, default=dict)),
                ('shown', models.PositiveIntegerField(default=0)),
                ('chosen', models.PositiveIntegerField(default=0)),
                ('pooled', models.FloatField(blank=True, null=True)),
                ('low', models.FloatField(blank=True, null=True)),
                ('high', models.FloatField(blank=True, null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='stimuli', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Sentence',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('digest', models.CharField(max_length=32)),
                ('struck', models.BooleanField(default=False)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sentences', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Protocol',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cap', models.PositiveIntegerField(default=1000, help_text='Hidden gold counts; practice and the quiz do not.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='most answers per person')),
                ('session_length', models.PositiveIntegerField(blank=True, help_text='Answers in one paid batch. Leave empty to let people stop when they like.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)])),
                ('lease_minutes', models.FloatField(default=5, help_text="Counted from a person's last activity.", validators=[django.core.validators.MinValueValidator(0.01), django.core.validators.MaxValueValidator(1440)], verbose_name='minutes before unanswered work returns to the pool')),
                ('gold_rate', models.FloatField(default=0.1, help_text="The share in the long run. A person's first trials have four times as much.", validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.2)], verbose_name='share of hidden gold')),
                ('min_accuracy', models.FloatField(default=0.7, help_text='People below this are stopped, once bad luck is ruled out. 0 stops nobody.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.99)], verbose_name='lowest accuracy on gold')),
                ('min_gold', models.PositiveIntegerField(default=6, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)], verbose_name='gold answers before anyone is stopped')),
                ('practice_trials', models.PositiveIntegerField(default=0, help_text='Shown first, each followed by the expected answer. Needs gold.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(50)])),
                ('quiz_trials', models.PositiveIntegerField(default=0, help_text='Passed at the lowest accuracy above, with two tries. Needs gold.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(50)], verbose_name='entry quiz questions')),
                ('fast_ms', models.PositiveIntegerField(default=600, help_text='People who are often faster are flagged, not excluded.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(600000)], verbose_name='fastest believable answer, in milliseconds')),
                ('pay_excluded', models.BooleanField(default=True, help_text='Prolific does not accept failed gold as a reason to withhold pay.', verbose_name='pay excluded people')),
                ('native_languages', models.CharField(blank=True, help_text='Admit only these, as language codes: en, de. Leave empty not to ask.', max_length=500, validators=[django.core.validators.RegexValidator('^[\\s,;]*([A-Za-z]{2,3}\\b[\\s,;]*)*\\Z', 'Use codes, such as: en, de')])),
                ('countries', models.CharField(blank=True, help_text='Admit only their residents, as codes: US, GB. Leave empty not to ask.', max_length=1000, validators=[django.core.validators.RegexValidator('^[\\s,;]*([A-Za-z]{2}\\b[\\s,;]*)*\\Z', 'Use two letters each: US, GB')])),
                ('demographics', models.TextField(blank=True, help_text='One a line, with any choices after bars: Age | under 30 | 30 to 59 | 60 or over', max_length=5000, verbose_name='optional questions')),
                ('platform', models.CharField(choices=[('open', 'Open link'), ('prolific', 'Prolific'), ('sona', 'SONA'), ('connect', 'CloudResearch Connect')], default='open', max_length=10, verbose_name='recruit through')),
                ('completion_url', models.URLField(blank=True, help_text='SONA: the client-side completion URL. Connect: the redirect URL. Open link: any page to go on to. Prolific needs none.', max_length=1000, validators=[django.core.validators.URLValidator(schemes=['http', 'https'])], verbose_name='completion URL')),
                ('completed_code', models.CharField(default=experiments.protocol.new_code, help_text='Shown once every answer is stored.', max_length=40, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9_-]+\\Z', 'Use letters, digits, - and _ only.')], verbose_name='code for completing')),
                ('no_consent_code', models.CharField(default=experiments.protocol.new_code, help_text='On Prolific, ask for a return.', max_length=40, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9_-]+\\Z', 'Use letters, digits, - and _ only.')], verbose_name='code for no consent')),
                ('screened_out_code', models.CharField(default=experiments.protocol.new_code, help_text='Also shown after a failed quiz.', max_length=40, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9_-]+\\Z', 'Use letters, digits, - and _ only.')], verbose_name='code for screened out')),
                ('full_code', models.CharField(default=experiments.protocol.new_code, help_text='Also shown when it is paused or closed.', max_length=40, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9_-]+\\Z', 'Use letters, digits, - and _ only.')], verbose_name='code for a full study')),
                ('language', models.CharField(default='en', help_text='A tag such as en, he or pt-BR. Screen readers choose their voice by it.', max_length=35, validators=[django.core.validators.RegexValidator('^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-[0-9]{3})?\\Z', 'Use a language tag, such as en, he or pt-BR.')], verbose_name='language of the page')),
                ('right_to_left', models.BooleanField(default=False, help_text='For Arabic, Hebrew and the like.')),
                ('texts', models.JSONField(blank=True, default=dict, help_text='The texts that differ from the defaults, by name.', validators=[experiments.texts.validate_texts])),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='protocol', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Method',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=30)),
                ('scores', models.JSONField()),
                ('graded', models.BooleanField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='own_methods', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('real', 'Real'), ('gold', 'Gold'), ('practice', 'Practice'), ('quiz', 'Quiz')], default='real', max_length=10)),
                ('source', models.TextField(blank=True, default='')),
                ('options', models.JSONField()),
                ('methods', models.JSONField(blank=True, default=list)),
                ('correct', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('feedback', models.TextField(blank=True, default='')),
                ('retired', models.BooleanField(default=False)),
                ('target', models.PositiveIntegerField(default=1)),
                ('taken', models.IntegerField(default=0)),
                ('answered', models.IntegerField(default=0)),
                ('shuffle', models.FloatField(default=experiments.models.new_shuffle)),
                ('left', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.stimulus')),
                ('right', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='experiments.stimulus')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='Gold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('label', models.CharField(choices=[('acceptable', 'Acceptable'), ('deviant', 'Deviant'), ('paraphrase', 'Paraphrase')], max_length=10)),
                ('source', models.TextField(blank=True, default='')),
                ('distractors', models.JSONField(blank=True, default=list)),
                ('approved', models.BooleanField(default=True)),
                ('origin', models.CharField(choices=[('uploaded', 'Uploaded'), ('proposed', 'Proposed')], default='uploaded', max_length=10)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold', to='experiments.study')),
            ],
        ),
        migrations.CreateModel(
            name='ConsentVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=16)),
                ('text', models.TextField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='consent_versions', to='experiments.study')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Candidate',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('methods', models.JSONField(default=list)),
                ('sentence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='experiments.sentence')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='experiments.sentence')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='candidates', to='experiments.study')),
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
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='words', to='experiments.study')),
            ],
        ),
        migrations.AddConstraint(
            model_name='stimulus',
            constraint=models.UniqueConstraint(fields=('study', 'text'), name='one_phrase'),
        ),
        migrations.AddConstraint(
            model_name='sentence',
            constraint=models.UniqueConstraint(fields=('study', 'digest'), name='one_sentence'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['study', 'kind', 'retired'], name='items_by_kind'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('answered__lt', models.F('target')), ('kind', 'real'), ('retired', False)), fields=['study', 'taken', 'shuffle'], name='unfinished_items'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('retired', False), ('correct__isnull', False)), fields=['study', 'kind', 'shuffle'], name='known_items'),
        ),
        migrations.AddConstraint(
            model_name='consentversion',
            constraint=models.UniqueConstraint(fields=('study', 'digest'), name='one_consent_text'),
        ),
    ]
