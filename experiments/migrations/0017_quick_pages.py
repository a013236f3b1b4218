"""Count a study's edits, and let searches and sums of its items read an index alone."""

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('experiments', '0016_drop_per_side'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='item',
            name='items_by_kind',
        ),
        migrations.RemoveIndex(
            model_name='item',
            name='unfinished_items',
        ),
        migrations.AddField(
            model_name='study',
            name='edits',
            field=models.PositiveIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['study', 'kind', 'retired', 'id', 'left', 'right', 'target', 'answered'], name='items_by_kind'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('answered__lt', models.F('target')), ('kind', 'real'), ('retired', False)), fields=['study', 'taken', 'shuffle', 'target', 'answered'], name='unfinished_items'),
        ),
    ]
