"""Limits how deeply a JSON or TOML file may nest, so that no code that walks its values overflows."""

from pathlib import Path
from typing import Any

from supervision.engine.errors import Refused

MAX_NESTING = 32


def is_too_deep(value: Any, levels: int = MAX_NESTING) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return False
    return levels == 0 or any(is_too_deep(child, levels - 1) for child in value)


def too_deep(path: Path) -> Refused:
    return Refused(f"{path} is nested more than {MAX_NESTING} levels deep, the limit. Flatten it.")
