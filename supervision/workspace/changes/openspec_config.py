"""OpenSpec's settings: a project's config.yaml, and a change's .openspec.yaml."""

import json
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.prompts import ProjectGuidance
from supervision.engine.streams.fields import at, text_at
from supervision.workspace.files.paths import inside
from supervision.workspace.files.text import is_present, read_text

METADATA = ".openspec.yaml"

_CONFIG_FILES = ("openspec/config.yaml", "openspec/config.yml")
_DEFAULT_SCHEMA = "spec-driven"
_NO_DELTAS = "skip_specs: true  # Written by ZQK. Remove this line if you add spec deltas.\n"


def read_guidance(root: Path) -> ProjectGuidance:
    """OpenSpec goes on past a config that it can't read, so a run does too, and its agent reads the file."""
    path = _config_path(root)
    if not path:
        return ProjectGuidance()
    config = _load(root, path)
    context = at(config, "context") or ""
    rules = at(config, "rules") or {}
    guidance = at(config, "operations", "apply", "guidance") or []
    if (
        config is None
        or not isinstance(context, str)
        or not isinstance(rules, dict)
        or not all(_is_list_of_texts(each or []) for each in (guidance, *rules.values()))
    ):
        return ProjectGuidance(path=path, is_understood=False)
    assert isinstance(guidance, list)
    return ProjectGuidance(path=path, context=context.strip(), rules=rules, apply=guidance)


def metadata_without_deltas(root: Path) -> str:
    """Return the .openspec.yaml without which OpenSpec rejects a change that has no spec delta."""
    path = _config_path(root)
    schema = text_at(_load(root, path), "schema") if path else ""
    return f"schema: {json.dumps(schema or _DEFAULT_SCHEMA)}\n{_NO_DELTAS}"


def allow_deltas(root: Path, folder: Path) -> None:
    """Take back ZQK's own word that a change has no deltas. A person's word stands."""
    path = inside(root, folder / METADATA)
    if is_present(path) and _NO_DELTAS in (text := read_text(path)):
        path.write_text(text.replace(_NO_DELTAS, ""), encoding="utf-8")


def _config_path(root: Path) -> str:
    return next((path for path in _CONFIG_FILES if (root / path).is_file()), "")


def _load(root: Path, path: str) -> dict[str, object] | None:
    """Return the file's mapping, with every value as text, or None where it holds no mapping."""
    import yaml  # Most commands never need it.

    try:
        config = yaml.load(read_text(inside(root, path)), yaml.BaseLoader) or {}
    except (Refused, yaml.YAMLError, RecursionError):
        return None
    return config if isinstance(config, dict) else None


def _is_list_of_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
