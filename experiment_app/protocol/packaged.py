"""The TOML files in this folder."""

import tomllib
from pathlib import Path
from typing import Any


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
