"""What the endpoints for recordings take and give."""

from typing import Any

from rest_framework import serializers

from experiment_app.models import Analysis, Collection
from experiment_app.models.recordings import MAX_LABEL_LENGTH
from models_engine.playground.readers import FORMATS, TIME_UNITS


class ReadOptionsSerializer(serializers.Serializer[Any]):
    fps = serializers.FloatField(required=False, help_text="For files that count frames.")
    format = serializers.ChoiceField(list(FORMATS), required=False)
    time_unit = serializers.ChoiceField(TIME_UNITS, required=False)
    unit = serializers.CharField(max_length=20, required=False, help_text="Of positions.")
    clip = serializers.CharField(required=False, help_text="In a file that holds several.")
    time_column = serializers.CharField(max_length=500, required=False)
    id_column = serializers.CharField(max_length=500, required=False)
    x_column = serializers.CharField(max_length=500, required=False)
    y_column = serializers.CharField(max_length=500, required=False)


class UploadSerializer(ReadOptionsSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), help_text="One or more."
    )


class RecordingChangesSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(  # type: ignore[assignment]
        max_length=MAX_LABEL_LENGTH, required=False, allow_blank=True
    )
    names = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="From an object's id to its name in sentences.",
    )
    options = ReadOptionsSerializer(
        required=False, help_text="They replace the earlier ones, and the analysis starts again."
    )


class RecordingSerializer(serializers.ModelSerializer[Analysis]):
    id = serializers.IntegerField(source="recording_id")
    name = serializers.CharField(source="recording.name")
    page = serializers.CharField(source="recording.get_absolute_url")
    simulated = serializers.BooleanField(source="recording.simulated")
    label = serializers.CharField(source="recording.label")  # type: ignore[assignment]
    names = serializers.DictField(source="recording.names")
    options = serializers.DictField(source="recording.options")
    state = serializers.ChoiceField(Analysis.State.values)
    progress = serializers.FloatField(allow_null=True, help_text="From 0 to 1, while it runs.")
    problem = serializers.CharField(help_text="Why the state is question or failed.")

    class Meta:
        model = Analysis
        fields = [
            *("id", "name", "page", "simulated", "label", "names", "options", "method"),
            *("state", "job", "progress", "needs", "problem", "layout", "facts"),
        ]


class UploadedSerializer(serializers.Serializer[Any]):
    recordings = RecordingSerializer(many=True)
    refused = serializers.ListField(child=serializers.CharField(), help_text="Why, for each file.")


class CollectionSerializer(serializers.ModelSerializer[Collection]):
    page = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Collection
        fields = ["slug", "title", "method", "page", "created_at"]
        read_only_fields = ["slug", "created_at"]


class CollectionStatusSerializer(CollectionSerializer):
    recordings = RecordingSerializer(many=True, source="analyses")

    class Meta(CollectionSerializer.Meta):
        fields = [*CollectionSerializer.Meta.fields, "recordings"]
