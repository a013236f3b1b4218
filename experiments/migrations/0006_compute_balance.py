"""Drop the stored claims about a design's balance, which is now computed from its pairs."""

from django.db import migrations

CLAIMS = ("design", "per_side", "seed", "additions")


def tidy(provenance, *, per_side, seed, needs_pairing):
    """Release 1's provenance in today's shape, given those fields of its study."""
    record = {key: fact for key, fact in provenance.items() if key not in CLAIMS}
    if provenance.get("design") == "balanced":
        # The study's own setting is the one that was used, unless it has changed since.
        used = (needs_pairing and provenance.get("per_side")) or per_side
        record["paired_with"] = {"seed": provenance.get("seed", seed), "per_side": used}
    return record


def tidy_all(apps, schema_editor):
    for study in apps.get_model("experiments", "Study").objects.all():
        fields = {name: getattr(study, name) for name in ("per_side", "seed", "needs_pairing")}
        study.provenance = tidy(study.provenance, **fields)
        study.save(update_fields=["provenance"])


class Migration(migrations.Migration):
    # PostgreSQL alters no table that the same transaction has written with checks outstanding.
    atomic = False
    dependencies = [("experiments", "0005_repair_designs")]

    operations = [
        migrations.RunPython(tidy_all, migrations.RunPython.noop, atomic=True),
        migrations.RemoveField(model_name="study", name="needs_pairing"),
    ]
