"""Running `export` and `import_judgments`, and reading what they give."""

import csv
import io

from django.core.management import call_command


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
