"""What the corpus API takes and returns."""

from rest_framework import serializers

from common.table_upload import encoding_field
from corpora.forms import installed_taggers
from corpora.models import Corpus
from phraselab.corpus.settings import BUILT_IN, FORMATS, IngestSettings


class CorpusReadingSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(FORMATS), default="auto")
    encoding = encoding_field()
    columns = serializers.CharField(
        default="", allow_blank=True, max_length=200, help_text="Such as word,_,lemma,tag."
    )
    tagger = serializers.CharField(
        default=BUILT_IN, help_text="For plain text: built-in, or an installed spaCy pipeline."
    )
    adjective_after_noun = serializers.BooleanField(default=False)
    adjective_tags = serializers.CharField(default="", allow_blank=True, max_length=200)
    noun_tags = serializers.CharField(default="", allow_blank=True, max_length=200)

    def validate_tagger(self, name: str) -> str:
        if name not in (installed := dict(installed_taggers())):
            raise serializers.ValidationError(f"Choose from {', '.join(installed)}.")
        return name

    def settings(self) -> IngestSettings:
        self.is_valid(raise_exception=True)
        names = CorpusReadingSerializer().fields
        return IngestSettings(**{str(name): self.validated_data[name] for name in names})


class CorpusUploadSerializer(CorpusReadingSerializer):
    name = serializers.SlugField(max_length=50)
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)


class CorpusSerializer(serializers.ModelSerializer):
    reading = serializers.DictField(help_text="The settings its files are read with.")
    summary = serializers.DictField(help_text="Its formats, notes and commonest words, once read.")

    class Meta:
        model = Corpus
        fields = [
            "name",
            "ready",
            "tokens",
            "sentences",
            "reading",
            "summary",
            "team",
            "created_at",
        ]


class PreviewTokenSerializer(serializers.Serializer):
    form = serializers.CharField(allow_blank=True)
    lemma = serializers.CharField(allow_blank=True)
    tag = serializers.CharField()


class PreviewDocumentSerializer(serializers.Serializer):
    name = serializers.CharField()
    format = serializers.CharField()
    encoding = serializers.CharField()
    sentences = serializers.ListField(child=PreviewTokenSerializer(many=True))
    written = serializers.ListField(child=serializers.CharField(), help_text="The same, as text.")


class CorpusPreviewSerializer(serializers.Serializer):
    files = serializers.IntegerField()
    bytes = serializers.IntegerField()
    documents = PreviewDocumentSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())
