"""Fill in the new facts about pairs and strikes, and repair designs that contradict themselves."""

from django.db import migrations
from django.db.models import F, Q


def repair_all(apps, schema_editor):
    for study in apps.get_model("experiments", "Study").objects.filter(task="forced-choice"):
        repair(study)


def repair(study):
    """Bring one forced-choice study, as release 1 stored it, up to date."""
    pairs = study.items.filter(kind="real")
    if study.provenance.get("design") == "given":
        pairs.update(ready_made=True)
        # Ready pairs were always shown as given, and a study under way must go on as it began.
        study.fixed_sides = study.state not in ("draft", "preview") or study.answers.exists()
    _say_why_struck(study)
    pairs.filter(left=None, retired=True).update(replaced=True)
    struck = study.stimuli.filter(struck=True).values("pk")
    live = pairs.filter(Q(left__in=struck) | Q(right__in=struck), retired=False)
    if live.update(retired=True) + _link_lost_phrases(study, pairs.filter(left=None)):
        study.revision = F("revision") + 1
    study.save(update_fields=["fixed_sides", "revision"])


def _say_why_struck(study):
    """A phrase with a struck word is taken to have gone with that word."""
    words = {
        text.lower() for text in study.words.filter(struck=True).values_list("text", flat=True)
    }
    struck = study.stimuli.filter(struck=True)
    struck.update(struck_by="hand")
    struck.filter(Q(adjective__in=words) | Q(noun__in=words)).update(struck_by="word")


def _link_lost_phrases(study, unlinked):
    """A replaced pair lost its phrases, though it was answered afterwards or still may be."""
    hands = study.annotators.filter(preview=False).values_list("hand", flat=True)
    wanted = {trial["item"] for hand in hands for trial in hand}
    wanted.update(study.answers.filter(item__in=unlinked).values_list("item", flat=True))
    lost = [pair for pair in unlinked.only("study", "options") if pair.pk in wanted]
    adjective_last = study.corpus is not None and study.corpus.reading.get("adjective_after_noun")
    for pair in lost:
        pair.left, pair.right = (_phrase(study, text, adjective_last) for text in pair.options)
        pair.save(update_fields=["left", "right"])
    return len(lost)


def _phrase(study, text, adjective_last):
    words = text.lower().split()[:: -1 if adjective_last else 1]
    adjective, noun = words if len(words) == 2 else ("", "")
    values = {"adjective": adjective, "noun": noun, "struck": True, "struck_by": "replacement"}
    return study.stimuli.get_or_create(text=text, defaults=values)[0]


class Migration(migrations.Migration):
    dependencies = [("experiments", "0004_edits_and_sides"), ("judgments", "0001_initial")]

    operations = [migrations.RunPython(repair_all, migrations.RunPython.noop)]
