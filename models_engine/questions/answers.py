"""The table in which answers pass between storage, files and the statistics."""

import polars as pl

COLUMNS = pl.Schema(
    {
        "participant": pl.Int64(),  # any id
        "condition": pl.Categorical(),  # "" if the study has none, or an import did not say
        "stimulus": pl.Int32(),  # its index in the set; null in a questionnaire
        "question": pl.Categorical(),
        "agent": pl.Categorical(),  # "" for the whole clip
        "at": pl.Float64(),  # null unless the clip paused to ask
        "value": pl.Float64(),  # the number, or the chosen option's index; null for a text
        "text": pl.String(),
        # How it was shown: 0 for upright, red and the listed order; 1 otherwise; null if unknown.
        "orientation": pl.Int8(),
        "colour": pl.Int8(),
        "option_order": pl.Int8(),
    }
)
"""A row for each answer. A skipped question has none."""
