"""Limits on what is read, apart from the readers so that naming them does not load polars."""

MAX_BYTES = 256 * 2**20
MAX_PRESENT = 100
MAX_OBJECTS = 20_000
