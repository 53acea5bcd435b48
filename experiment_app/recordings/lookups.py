"""For pages and endpoints: from a number in an address to its thing in a collection, or a 404."""

from django.shortcuts import get_object_or_404

from experiment_app.models import Analysis, RecordingCollection, Scoring
from experiment_app.recordings.collections import analyses_of

LARGEST_KEY = 2**63 - 1


def find_analysis(collection: RecordingCollection, number: int) -> Analysis:
    """That of the recording with this number."""
    return get_object_or_404(analyses_of(collection), recording=min(number, LARGEST_KEY))


def find_scoring(collection: RecordingCollection, key: int) -> Scoring:
    return get_object_or_404(collection.scorings.defer("bouts"), pk=min(key, LARGEST_KEY))
