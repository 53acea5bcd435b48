"""Forms for a study's stimuli."""

from django.conf import settings

from models_engine.file_limits import MAX_BYTES

UPLOAD_LIMIT = f"{MAX_BYTES} {settings.DATA_UPLOAD_MAX_NUMBER_FILES}"
"""For `data-upload`; see static/js/studies/uploads.js."""
