"""What the API for spaces takes and returns."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers as s

from common.table_upload import encoding_field
from corpora.spaces.actions import LONGEST_PHRASE
from phraselab.semantics.measures import COMPOSITIONS, PREDICTORS
from phraselab.semantics.settings import DIRECTIONS, SpaceSettings


class SpaceSettingsSerializer(s.Serializer):
    """A setting that is left out takes its default; null scales with the corpus."""

    def get_fields(self) -> dict[str, s.Field]:
        made: dict[str, s.Field] = {}
        for setting in fields(SpaceSettings):
            default, about = setting.default, setting.metadata
            common: dict[str, Any] = {
                "required": False,
                "help_text": f"{about['label']}. {about['help']}",
            }
            if isinstance(default, bool):
                made[setting.name] = s.BooleanField(**common)
            elif isinstance(default, str):
                made[setting.name] = s.ChoiceField(DIRECTIONS, **common)
            else:
                kind = s.FloatField if isinstance(default, float) else s.IntegerField
                low, high = about["range"]
                made[setting.name] = kind(
                    min_value=low, max_value=high, allow_null=default is None, **common
                )
        return made


class TuningTrialSerializer(s.Serializer):
    model = s.CharField()
    settings = s.DictField()
    cosine = s.FloatField(allow_null=True, help_text="Mean, of composed with observed phrases.")
    phrases = s.IntegerField()
    chosen = s.BooleanField()


class SpaceSerializer(s.Serializer):
    built_at = s.DateTimeField()
    imported_from = s.CharField(source="source", allow_null=True)
    adjectives = s.IntegerField()
    nouns = s.IntegerField()
    phrases = s.IntegerField()
    columns = s.IntegerField(allow_null=True)
    dimensions = s.IntegerField()
    adjective_clusters = s.IntegerField()
    noun_clusters = s.IntegerField()
    lexical_functions = s.IntegerField()
    settings = SpaceSettingsSerializer()
    tuning = TuningTrialSerializer(many=True)
    notes = s.ListField(child=s.CharField())


class SpaceFileSerializer(s.Serializer):
    file = s.FileField()
    encoding = encoding_field()


class FigureSerializer(s.Serializer):
    group = s.CharField(allow_blank=True)
    vectors = s.CharField(source="label")
    value = s.FloatField(allow_null=True, help_text="Spearman's ρ, or purity for categories.")
    covered = s.IntegerField()
    total = s.IntegerField()


class EvaluationSerializer(s.Serializer):
    key = s.CharField(source="name")
    title = s.CharField()
    kind = s.CharField(help_text="words, phrases or categories")
    figures = FigureSerializer(many=True)
    notes = s.ListField(child=s.CharField(), default=list, help_text="How its file was read.")


class ScoreSetSerializer(s.Serializer):
    key = s.CharField(source="name")
    title = s.CharField()
    phrases = s.IntegerField()
    simulated = s.BooleanField()
    trained = s.BooleanField(help_text="Whether a model was trained on the present space.")
    outdated = s.BooleanField(help_text="Whether the scores have changed since.")


class PredictionSerializer(ScoreSetSerializer):
    score = s.FloatField(allow_null=True)
    lowest = s.FloatField()
    highest = s.FloatField()


class PhraseQuerySerializer(s.Serializer):
    q = s.CharField(max_length=LONGEST_PHRASE, help_text="An adjective and a noun.")


class PhraseWordSerializer(s.Serializer):
    lemma = s.CharField()
    occurrences = s.IntegerField()
    any_tag = s.BooleanField(help_text="It has no row, so it was counted under every tag.")


class PredictorSerializer(s.Serializer):
    name = s.CharField(help_text=", ".join(PREDICTORS))
    value = s.FloatField(allow_null=True)
    percentile = s.FloatField(allow_null=True, help_text="0 to 1, among random unattested phrases.")


class NeighbourSerializer(s.Serializer):
    text = s.CharField()
    cosine = s.FloatField()


class PhraseLineSerializer(s.Serializer):
    before = s.CharField(allow_blank=True)
    match = s.CharField()
    after = s.CharField(allow_blank=True)


class PhraseReportSerializer(s.Serializer):
    phrase = s.CharField()
    adjective = PhraseWordSerializer()
    noun = PhraseWordSerializer()
    predictors = PredictorSerializer(many=True)
    neighbours = s.DictField(
        child=NeighbourSerializer(many=True), help_text=", ".join(COMPOSITIONS)
    )
    lines = PhraseLineSerializer(many=True)
    predicted = PredictionSerializer(many=True)
    notes = s.CharField(allow_blank=True, help_text="Why predictors are empty.")
