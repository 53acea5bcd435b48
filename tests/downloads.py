"""Running `export` and `import_judgments`, and reading what they give."""

import csv
import io

from django.core.management import call_command

from experiment_app.downloads.tables import Column, OutputTable

# What a spreadsheet would take for a formula, a number, a date, a link or markup.
TRICKY_TEXTS = [
    *("=1+1", "{=1+1}", "+1", "-2", "@A1", "\t=1", "73928e05", "007", "1,5", "TRUE", "MARCH1"),
    *("2024-03-01", "https://example.org", "mailto:a@example.org", "_x0041_", "<&>", "<r>x</r>"),
]


def one_column(rows):
    """A table of a text and a number."""
    return OutputTable("t", [Column("x", "text", ""), Column("n", "integer", "")], lambda: [rows])


def command(*arguments):
    out = io.StringIO(newline="")
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def exported(study, table, source="live", *options):
    return rows_of(command("export", study.slug, "--table", table, "--source", source, *options))


def body(response):
    assert response.status_code == 200
    return b"".join(response.streaming_content)
