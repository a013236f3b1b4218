"""What the API for studies takes and returns."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from common.table_upload import TableUploadSerializer
from experiments.design import gold, materials
from experiments.design.generation import GOLD_PROPOSED, Limits, usable_corpora
from experiments.design.interface import design_of
from experiments.design.options import flat_fields, flat_options
from experiments.design.uploads import upload_kinds
from experiments.lifecycle.studies import presets
from experiments.models import MAX_ID, MAX_SEED, Gold, State, Study
from experiments.protocol import ConsentVersion, Protocol
from experiments.registry import all_tasks
from experiments.texts import LONGEST_TEXT

SETTINGS = [
    *("title", "corpus", "seed", "overlap", "fixed_sides", "planned_answers"),
    *("pay_per_answer", "currency", "options"),
]


def number(limits: Limits) -> serializers.Field:
    """A numeric field with these lowest, highest and default values."""
    lowest, highest, usual = limits
    kind = serializers.FloatField if isinstance(usual, float) else serializers.IntegerField
    return kind(min_value=lowest, max_value=highest, default=usual)


def ids() -> serializers.ListField:
    """A field for a list of row ids."""
    one = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    return serializers.ListField(child=one, min_length=1, max_length=10_000)


def seed() -> serializers.IntegerField:
    """An optional field for the seed of a random draw."""
    return serializers.IntegerField(
        min_value=0, max_value=MAX_SEED, required=False, help_text="Becomes the study's seed."
    )


def words(**options: Any) -> serializers.ListField:
    """A field for a list of words."""
    return serializers.ListField(child=serializers.CharField(), **options)


@extend_schema_field(OpenApiTypes.STR)
class CorpusName(serializers.SlugRelatedField):
    def __init__(self, **options: Any) -> None:
        super().__init__(slug_field="name", **options)

    def get_queryset(self) -> Any:
        view = self.context["view"]
        return usable_corpora(view.request.user, getattr(view, "study", None))

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(serializers.SlugField().run_validation(data))


def task_options() -> serializers.DictField:
    """The field for the settings that only a study's task has."""
    about = "The task's own settings. Send only those that are to change."
    return serializers.DictField(required=False, help_text=about)


class FlatOption(serializers.IntegerField):
    """One of a task's `flat_options`."""

    def get_attribute(self, study: Study) -> int:
        return flat_options(study)[str(self.field_name)]


class SettingsSerializer(serializers.ModelSerializer):
    """What a new study and an existing one share."""

    options = task_options()
    corpus = CorpusName(required=False, allow_null=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {
            name: FlatOption(
                required=False,
                min_value=each.min_value,
                max_value=each.max_value,
                help_text=each.help_text,
            )
            for name, each in flat_fields().items()
        }

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        """Flat options join the others, or are dropped if the study's task has no use for them."""
        task = self.instance.task if self.instance else data.get("task")
        task = task or presets().get(data.get("preset", ""), [""])[0]
        for name in flat_fields().keys() & data.keys():
            value = data.pop(name)
            if task and name in design_of(task).flat_options:
                options = data.setdefault("options", {})
                # A study that is sent back whole has it twice, and the one that was changed counts.
                if name not in options or value != getattr(self.instance, "options", {}).get(name):
                    options[name] = value
        return data


class StudySerializer(SettingsSerializer):
    """A study and its settings."""

    provenance = serializers.DictField(read_only=True, help_text="How the stimuli were made.")
    needs_pairing = serializers.SerializerMethodField(help_text="Rebuild the pairs before opening.")

    class Meta:
        model = Study
        read_only_fields = [
            "slug",
            "task",
            "state",
            "simulated",
            "team",
            "needs_pairing",
            "created_at",
        ]
        fields = [*read_only_fields, *SETTINGS, "provenance"]

    def get_needs_pairing(self, study: Study) -> bool:
        return design_of(study.task).is_outdated(study)


class NewStudySerializer(SettingsSerializer):
    """The settings of a study that is to be made."""

    task = serializers.ChoiceField(
        list(all_tasks()), required=False, help_text="Give this or a preset."
    )
    preset = serializers.ChoiceField(list(presets()), required=False)

    class Meta:
        model = Study
        fields = ["slug", "task", "preset", *SETTINGS]
        extra_kwargs = {"title": {"required": False}}


class CloneSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=60)
    title = serializers.CharField(max_length=200, default="")


class DeletionQuery(serializers.Serializer):
    confirmation = serializers.CharField(help_text="The study's slug, once more.")


class ProtocolSerializer(serializers.ModelSerializer):
    texts = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=LONGEST_TEXT),
        required=False,
        help_text="Texts that differ from the defaults. Send an empty one to reset it.",
    )

    class Meta:
        model = Protocol
        exclude = ["id", "study"]
        # Saving checks them. Their patterns admit "", which makes the schema's oneOf ambiguous.
        extra_kwargs: dict[str, Any] = {
            name: {"validators": []} for name in ("native_languages", "countries")
        }


class WordingSerializer(serializers.Serializer):
    texts = serializers.DictField(child=serializers.CharField(allow_blank=True))


class ConsentVersionSerializer(serializers.ModelSerializer):
    class Meta:
        model = ConsentVersion
        fields = ["digest", "text", "created_at"]


class CheckSerializer(serializers.Serializer):
    level = serializers.ChoiceField(["good", "warn", "bad"], help_text="bad keeps it from opening.")
    text = serializers.CharField()


class LaunchSerializer(serializers.Serializer):
    state = serializers.ChoiceField(State.values)
    next_states = serializers.ListField(child=serializers.CharField(), read_only=True)
    frozen = serializers.BooleanField(read_only=True)
    items = serializers.IntegerField(read_only=True)
    gold = serializers.IntegerField(read_only=True, help_text="Hidden gold questions.")
    checklist = CheckSerializer(many=True, read_only=True)
    entry_links = serializers.DictField(child=serializers.CharField(), read_only=True)
    preview_link = serializers.CharField(read_only=True)


class OutcomeSerializer(serializers.Serializer):
    summary = serializers.CharField()
    count = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())


class StudyUploadSerializer(TableUploadSerializer):
    kind = serializers.ChoiceField(upload_kinds())
    name = serializers.CharField(default="", help_text="For a method or similarities: its name.")


class TextSearchQuery(serializers.Serializer):
    q = serializers.CharField(required=False, allow_blank=True, help_text="Text to search for.")


class MaterialSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    struck = serializers.BooleanField()
    expected_count = serializers.FloatField(required=False, allow_null=True)
    uploaded = serializers.DictField(child=serializers.FloatField(), required=False)


class ReviewSerializer(serializers.Serializer):
    action = serializers.ChoiceField(materials.ACTIONS)
    ids = ids()


class WordListSerializer(serializers.Serializer):
    words = words()


class GoldSerializer(serializers.ModelSerializer):
    distractors = words(read_only=True)

    class Meta:
        model = Gold
        exclude = ["study", "discarded"]


class GoldReviewSerializer(serializers.Serializer):
    action = serializers.ChoiceField(gold.ACTIONS)
    ids = ids()


class ProposeGoldSerializer(serializers.Serializer):
    count = number(GOLD_PROPOSED)


class OwnNameQuery(serializers.Serializer):
    name = serializers.CharField()


class OwnNamesSerializer(serializers.Serializer):
    names = words()
