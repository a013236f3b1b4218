"""The shapes of the researcher's monitoring API."""

from decimal import Decimal
from typing import Any

from rest_framework import serializers

from experiments.models import Item
from judgments.models import Annotator, Answer, Decision
from judgments.quality.exclusion import LONGEST_REASON

LARGEST_ID = 2**53


def id_field(**options: Any) -> serializers.IntegerField:
    """A field for a row's id."""
    return serializers.IntegerField(min_value=0, max_value=LARGEST_ID, **options)


class ConcernSerializer(serializers.Serializer):
    text = serializers.CharField()


class ProgressSerializer(serializers.Serializer):
    judgments = serializers.IntegerField(help_text="Without gold and excluded answers.")
    filled = serializers.IntegerField()
    wanted = serializers.IntegerField()
    annotators = serializers.IntegerField()
    active = serializers.IntegerField()
    excluded = serializers.IntegerField()
    per_hour = serializers.FloatField(allow_null=True)
    seconds_left = serializers.FloatField(allow_null=True)
    cost = serializers.CharField()
    concerns = ConcernSerializer(many=True)


class AnnotatorSerializer(serializers.ModelSerializer):
    gold_accuracy = serializers.FloatField(allow_null=True)
    mean_ms = serializers.FloatField(allow_null=True)

    class Meta:
        model = Annotator
        fields = [
            *("id", "pseudonym", "status", "excluded", "flags", "answers", "gold_seen"),
            *("gold_accuracy", "mean_ms", "impossible_times", "joined_at", "last_seen_at"),
        ]


class DecisionSerializer(serializers.ModelSerializer):
    excluded = serializers.BooleanField()
    reason = serializers.CharField(max_length=LONGEST_REASON, allow_blank=True, default="")
    by = serializers.CharField(source="user.username", read_only=True, allow_null=True)

    class Meta:
        model = Decision
        fields = ["excluded", "reason", "by", "made_by", "decided_at"]
        read_only_fields = ["made_by", "decided_at"]


class AnnotatorDetailSerializer(AnnotatorSerializer):
    decisions = DecisionSerializer(many=True)

    class Meta(AnnotatorSerializer.Meta):
        fields = [*AnnotatorSerializer.Meta.fields, "details", "decisions"]


class QuestionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Item
        fields = ["id", "source", "options", "methods", "answered", "target"]


class StoredAnswerSerializer(serializers.ModelSerializer):
    options = serializers.ListField(source="item.options", child=serializers.CharField())
    excluded = serializers.BooleanField(source="annotator.excluded")

    class Meta:
        model = Answer
        fields = [
            *("id", "annotator", "item", "options", "order", "choice", "gold", "correct"),
            *("excluded", "late", "response_ms", "server_ms", "impossible_time", "answered_at"),
        ]


class SortQuery(serializers.Serializer):
    sort = serializers.CharField(required=False, allow_blank=True, help_text="NAME or -NAME.")


class SearchQuery(SortQuery):
    q = serializers.CharField(required=False, allow_blank=True, help_text="Text to look for.")


class AnnotatorQuery(SearchQuery):
    show = serializers.ChoiceField(["flagged", "excluded"], required=False)


class AnswerQuery(SortQuery):
    annotator = id_field(required=False)
    item = id_field(required=False)
    phrase = id_field(required=False, source="stimulus")


class GoldHealthSerializer(serializers.Serializer):
    text = serializers.CharField()
    item_ids = serializers.ListField(child=serializers.IntegerField())
    seen = serializers.IntegerField()
    accuracy = serializers.FloatField(allow_null=True)
    suspect = serializers.BooleanField()
    retired = serializers.BooleanField()


class RetirementSerializer(serializers.Serializer):
    item_ids = serializers.ListField(child=id_field(), max_length=10_000, write_only=True)
    retired = serializers.BooleanField(default=True, write_only=True)
    changed = serializers.IntegerField(read_only=True)


class VisitSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    status = serializers.CharField()
    answers = serializers.IntegerField()
    rewarded = serializers.BooleanField(help_text="They were given the completion code.")
    reward = serializers.CharField()
    approved = serializers.BooleanField()
    bonus = serializers.CharField(help_text="Earned outside the reward, paid or not.")
    due = serializers.CharField()


class PaymentSerializer(serializers.Serializer):
    annotator_id = serializers.IntegerField()
    pseudonym = serializers.CharField()
    platform_id = serializers.CharField(allow_blank=True)
    answers = serializers.IntegerField()
    approve = serializers.BooleanField(help_text="They were given the completion code.")
    earned = serializers.CharField(help_text="Rewards and bonuses.")
    paid = serializers.CharField()
    due = serializers.CharField(help_text="The bonus to pay now.")
    submissions = VisitSerializer(many=True)


class PaidSerializer(serializers.Serializer):
    annotator_id = id_field()
    answers = serializers.IntegerField(min_value=0, max_value=2**31 - 1)


class BonusSerializer(serializers.Serializer):
    id = id_field()
    bonus = serializers.DecimalField(14, 2, min_value=Decimal(0))


class PaidListSerializer(serializers.Serializer):
    bonuses = BonusSerializer(
        many=True, required=False, help_text="Submissions, each with its `bonus` as listed."
    )
    approved = serializers.ListField(child=id_field(), required=False, help_text="Submission ids.")
    paid = PaidSerializer(
        many=True, required=False, help_text="Bonuses, by each person's `answers` as listed."
    )

    def validate(self, attrs: dict) -> dict:
        if not attrs:
            raise serializers.ValidationError("Give bonuses, approved or paid.")
        return attrs
