"""The options by which `analyze` and `export` choose participants."""

from argparse import ArgumentParser
from typing import Any

from experiment_app.models import Source
from experiment_app.results.reports import Filters


def add_filter_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--source", choices=Source.values, default=Source.LIVE.value)
    parser.add_argument("--protocol-version", type=int, metavar="N", help="only this version")
    parser.add_argument("--excluded", action="store_true", help="analyse excluded people too")
    parser.add_argument("--unfinished", action="store_true", help="analyse unfinished people too")


def add_question_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--question", default="", help="default: the first that a model predicts")
    parser.add_argument("--condition", default="", help="only the people in this condition")


def filters_from(options: dict[str, Any]) -> Filters:
    return Filters(
        options["source"],
        options["protocol_version"],
        options["excluded"],
        options["unfinished"],
        options.get("question", ""),
        options.get("condition", ""),
    )
