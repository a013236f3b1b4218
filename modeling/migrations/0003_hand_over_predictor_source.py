from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("modeling", "0002_plans")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.AlterModelTable("PredictorSource", "forced_choice_predictorsource")
            ],
            state_operations=[migrations.DeleteModel("PredictorSource")],
        )
    ]
