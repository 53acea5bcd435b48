"""What the endpoints for recordings take and give."""

from typing import Any

from rest_framework import serializers

from experiment_app.models import Analysis, RecordingCollection, Scoring
from experiment_app.models.recordings import MAX_LABEL_LENGTH
from models_engine.playground.readers import FORMATS, TIME_UNITS, UP_AXES


class ReadOptionsSerializer(serializers.Serializer[Any]):
    fps = serializers.FloatField(required=False, help_text="For files that count frames.")
    format = serializers.ChoiceField(list(FORMATS), required=False)
    time_unit = serializers.ChoiceField(TIME_UNITS, required=False)
    unit = serializers.CharField(max_length=20, required=False, help_text="Of positions.")
    up_axis = serializers.ChoiceField(UP_AXES, required=False, help_text="In three dimensions.")
    clip = serializers.CharField(required=False, help_text="In a file that holds several.")
    time_column = serializers.CharField(max_length=500, required=False)
    id_column = serializers.CharField(max_length=500, required=False)
    x_column = serializers.CharField(max_length=500, required=False)
    y_column = serializers.CharField(max_length=500, required=False)


class FilesSerializer(serializers.Serializer[Any]):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), help_text="One or more."
    )


class UploadSerializer(FilesSerializer, ReadOptionsSerializer):
    join = serializers.BooleanField(
        default=False, help_text="Read the files as one recording, an animal each."
    )
    group = serializers.CharField(max_length=MAX_LABEL_LENGTH, default="", allow_blank=True)


class JoinSerializer(serializers.Serializer[Any]):
    recordings = serializers.ListField(child=serializers.IntegerField(), help_text="Their ids.")


class RecordingChangesSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(  # type: ignore[assignment]
        max_length=MAX_LABEL_LENGTH, required=False, allow_blank=True
    )
    group = serializers.CharField(max_length=MAX_LABEL_LENGTH, required=False, allow_blank=True)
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
    group = serializers.CharField(source="recording.group")
    files = serializers.SerializerMethodField()
    names = serializers.DictField(source="recording.names")
    options = serializers.DictField(source="recording.options")
    state = serializers.ChoiceField(Analysis.State.values)
    progress = serializers.FloatField(allow_null=True, help_text="From 0 to 1, while it runs.")
    problem = serializers.CharField(help_text="Why the state is question or failed.")

    class Meta:
        model = Analysis
        fields = [
            *("id", "name", "files", "page", "simulated", "label", "group", "names", "options"),
            *("method", "state", "outdated", "job", "progress", "needs", "problem"),
            *("layout", "facts"),
        ]

    def get_files(self, analysis: Analysis) -> list[str]:
        recording = analysis.recording
        return [] if recording.simulated else [name for name, _ in recording.files]


class UploadedSerializer(serializers.Serializer[Any]):
    recordings = RecordingSerializer(many=True)
    refused = serializers.ListField(child=serializers.CharField(), help_text="Why, for each file.")


class ChaseSerializer(serializers.Serializer[Any]):
    distance = serializers.FloatField(help_text="The most that the two may be apart.")
    speed = serializers.FloatField(help_text="The least for each of them, in `unit` a second.")
    shortest = serializers.FloatField(default=0.0, help_text="The shortest bout, in seconds.")
    unit = serializers.CharField(
        max_length=20, default="", allow_blank=True, help_text="By default, the recordings' own."
    )


class ScoringSerializer(serializers.ModelSerializer[Scoring]):
    recording = serializers.IntegerField(
        source="recording_id", allow_null=True, required=False, min_value=1, max_value=2**62
    )
    start = serializers.FloatField(
        allow_null=True,
        required=False,
        help_text="Seconds into the video at which the tracks start; null to trust their clock.",
    )
    bouts = serializers.IntegerField(source="bout_count", read_only=True)

    class Meta:
        model = Scoring
        fields = ["id", "name", "media", "bouts", "recording", "start"]
        read_only_fields = ["name", "media"]


class CollectionSerializer(serializers.ModelSerializer[RecordingCollection]):
    page = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = RecordingCollection
        fields = ["slug", "title", "method", "page", "created_at"]
        read_only_fields = ["slug", "created_at"]


class CollectionChangesSerializer(CollectionSerializer):
    chase = ChaseSerializer(required=False, allow_null=True, help_text="The lab's own definition.")

    class Meta(CollectionSerializer.Meta):
        fields = [*CollectionSerializer.Meta.fields, "chase", "reference_group"]
        extra_kwargs = {"title": {"required": False}}


class CollectionStatusSerializer(CollectionChangesSerializer):
    recordings = RecordingSerializer(many=True, source="analyses")

    class Meta(CollectionChangesSerializer.Meta):
        fields = [*CollectionChangesSerializer.Meta.fields, "recordings"]
