"""Let answers be counted, and the health of gold be read, from an index alone."""

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('experiments', '0017_quick_pages'),
        ('judgments', '0010_retention'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='answer',
            name='answers_in_order',
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['study', 'id', 'imported'], name='answers_in_order'),
        ),
        migrations.RemoveIndex(
            model_name='answer',
            name='gold_answers',
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(condition=models.Q(('gold', True)), fields=['study', 'item', 'annotator', 'correct', 'imported'], name='gold_answers'),
        ),
    ]
