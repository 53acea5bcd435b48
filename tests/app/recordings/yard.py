"""The addresses of the collection that these tests use, and ways to read from it."""

import csv
import io

JSON = "application/json"
API, PAGE = "/api/v1/collections/yard", "/recordings/collections/yard/"


def states(client):
    return [recording["state"] for recording in client.get(API).json()["recordings"]]


def download(client, number, file):
    response = client.get(f"{PAGE}{number}/download/{file}")
    return response["Content-Disposition"], b"".join(response.streaming_content).decode()


def rows_of(response):
    """The rows of a CSV download."""
    return list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode())))
