"""Let an edit stage an import's record, and give one to what release 1 imported.

Release 1 gave imported people no platform, and listed each file with its number of answers in the
study's provenance. It also made a second annotator, "ID (excluded)", of a person's rejected rows.
"""

import hmac

from django.db import migrations, models
from django.db.models import F

TWIN = " (excluded)"
COUNTERS = (
    "answers", "gold_seen", "gold_right", "timed_answers", "total_ms", "fast_answers",
    "first_picks", "last_picks", "dealt",
)  # fmt: skip


def record_imports(apps, study_id):
    """Make the study's records, and one annotator of each person."""
    studies = apps.get_model("experiments", "Study")._base_manager.filter(pk=study_id)
    study = studies.get()
    records, annotators, answers, keys = (
        apps.get_model("judgments", name)._base_manager.filter(study=study_id)
        for name in ("Import", "Annotator", "Answer", "FingerprintKey")
    )
    files = study.provenance.pop("imports", None)
    if not files:
        return
    people = annotators.filter(platform="", preview=False)
    joined_twins = _join_twins(people, answers)
    key = keys.get_or_create(study_id=study_id)[0].key.encode()
    for person in people.exclude(platform_id=""):
        name = person.platform_id.removesuffix(TWIN)
        taken = people.filter(platform_id=name).exists()
        people.filter(pk=person.pk).update(
            platform_id=person.platform_id if taken else name,
            fingerprint=hmac.digest(key, name.encode(), "sha256").hex(),
        )
    theirs = answers.filter(annotator__in=people)
    ids = list(theirs.order_by("pk").values_list("pk", flat=True))
    # Files were stored one after another. If answers were erased since, their borders are lost.
    exact = sum(file["answers"] for file in files) == len(ids)
    start = 0
    for number, group in enumerate([[file] for file in files] if exact else [files], 1):
        own = ids[start : start + group[0]["answers"]] if exact else ids
        start += len(own)
        rows = theirs.filter(pk__range=(own[0], own[-1])) if own else theirs.none()
        givers = people.filter(pk__in=rows.values("annotator"))
        newcomer = givers.filter(imported=None).order_by("pk").first()
        record = records.create(
            study_id=study_id,
            number=number,
            state="imported",
            file=", ".join(file["file"] for file in group)[:255],
            digests={"file and columns": [file["digest"] for file in group]},
            notes=["This was imported before columns were recorded. Undoing it leaves its items."],
            answers=len(own),
            people=givers.count(),
            created_at=newcomer.joined_at if newcomer else study.created_at,
        )
        givers.filter(imported=None).update(imported=record)
        rows.update(imported=record)
    studies.update(provenance=study.provenance, revision=F("revision") + joined_twins)


def _join_twins(people, answers):
    joined = 0
    for twin in people.filter(platform_id__endswith=TWIN):
        person = people.filter(platform_id=twin.platform_id.removesuffix(TWIN)).first()
        if person is None or (person.excluded and not twin.excluded):
            continue
        answers.filter(annotator=twin).update(
            annotator=person, number=F("number") + person.dealt, rejected=twin.excluded
        )
        added = [*COUNTERS] if twin.excluded else [*COUNTERS, "real_answers"]
        people.filter(pk=person.pk).update(**{n: F(n) + getattr(twin, n) for n in added})
        twin.delete()
        joined = 1
    return joined


def record_all(apps, schema_editor):
    for study_id in list(apps.get_model("experiments", "Study")._base_manager.values_list("pk")):
        record_imports(apps, *study_id)


def import_field():
    return models.ForeignKey(
        "judgments.import",
        models.CASCADE,
        null=True,
        related_name="+",
        db_index=False,
        db_constraint=False,
    )


class Migration(migrations.Migration):
    dependencies = [("judgments", "0005_drop_pay_counters")]

    operations = [
        migrations.RemoveField("import", "settled"),
        migrations.AlterField(
            "import",
            "study",
            models.ForeignKey(
                "experiments.study", models.CASCADE, related_name="imports", db_constraint=False
            ),
        ),
        migrations.AlterField("annotator", "imported", import_field()),
        migrations.AlterField("answer", "imported", import_field()),
        migrations.RunPython(record_all, migrations.RunPython.noop),
    ]
