"""OpenSpec's settings: a project's config.yaml, and a change's .openspec.yaml."""

import json
from contextlib import suppress
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.prompts import ProjectGuidance
from supervision.engine.streams.fields import at, text_at
from supervision.engine.text import one_line
from supervision.workspace.files.paths import inside
from supervision.workspace.files.text import is_present, read_text

METADATA = ".openspec.yaml"
MAX_CONFIG_CHARS = 100_000  # OpenSpec itself takes 50 KB of context.
MAX_RULES = 1000
_CONFIG_FILES = ("openspec/config.yaml", "openspec/config.yml")
_DEFAULT_SCHEMA = "spec-driven"
_NO_DELTAS = "skip_specs: true  # Written by ZQK. Remove this line if you add spec deltas.\n"
_EMPTY = (None, "", "~", "null")  # Every value is read as text.


def read_guidance(root: Path) -> ProjectGuidance:
    """OpenSpec goes on past a config that it can't read, so a run does too, and its agent reads the file."""
    path = _config_path(root)
    if not path:
        return ProjectGuidance()
    try:
        return _guidance_in(_load(root, path), path)
    except Refused as refusal:
        return ProjectGuidance(path=path, problem=str(refusal))


def guidance_warnings(root: Path) -> list[str]:
    problem = read_guidance(root).problem
    return [f"{problem} Until then, agents are only told to read the file."] if problem else []


def metadata_without_deltas(root: Path) -> str:
    """Return the .openspec.yaml without which OpenSpec rejects a change that has no spec delta."""
    schema = ""
    if path := _config_path(root):
        with suppress(Refused):  # Starting a run says what is wrong with it.
            schema = text_at(_load(root, path), "schema")
    return f"schema: {json.dumps(_DEFAULT_SCHEMA if schema in _EMPTY else schema)}\n{_NO_DELTAS}"


def allow_deltas(root: Path, folder: Path) -> None:
    """Removes the `skip_specs` line that ZQK wrote. One that a person wrote stays."""
    path = inside(root, folder / METADATA)
    if is_present(path) and _NO_DELTAS in (text := read_text(path)):
        path.write_text(text.replace(_NO_DELTAS, ""), encoding="utf-8")


def _config_path(root: Path) -> str:
    return next((path for path in _CONFIG_FILES if (root / path).is_file()), "")


def _load(root: Path, path: str) -> dict[str, object]:
    import yaml  # Most commands never need it.

    text = read_text(inside(root, path))
    if len(text) > MAX_CONFIG_CHARS:
        raise Refused(f"{path} is over {MAX_CONFIG_CHARS:,} characters, the limit. Shorten it.")
    try:
        config = yaml.load(text, yaml.BaseLoader) or {}
    except RecursionError:
        raise Refused(f"{path} is nested too deeply. Flatten it.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        cause = one_line(getattr(error, "problem", None) or str(error))
        raise Refused(f"{place}: this is not valid YAML ({cause}). Correct it.") from error
    if not isinstance(config, dict):
        raise Refused(f"{path} has no keys. Start each part with one, such as `context:` or `rules:`.")
    return config


def _guidance_in(config: dict[str, object], path: str) -> ProjectGuidance:
    context, rules = ("" if config.get(key) in _EMPTY else config[key] for key in ("context", "rules"))
    if not isinstance(context, str):
        raise Refused(f"{path}: `context` must be text. Write `context: |` and indent the text below it.")
    rules = rules or {}
    if not isinstance(rules, dict):
        raise Refused(f"{path}: `rules` needs a key above each list, such as `proposal:` or `tasks:`.")
    # A YAML alias repeats a whole list in a few characters, so the file's size is no limit on this.
    if sum(len(each) for each in rules.values() if isinstance(each, list)) > MAX_RULES:
        raise Refused(f"{path} has over {MAX_RULES:,} rules, the limit. Remove some.")
    return ProjectGuidance(
        path=path,
        context=context.strip(),
        rules={name: _texts(each, f"rules.{name}", path) for name, each in rules.items()},
        apply=_texts(at(config, "operations", "apply", "guidance"), "operations.apply.guidance", path),
    )


def _texts(value: object, key: str, path: str) -> list[str]:
    if value in _EMPTY:
        return []
    if not isinstance(value, list):
        raise Refused(f"{path}: `{one_line(key)}` must be a list. Start each of its lines with a dash.")
    for number, item in enumerate(value, 1):
        if not isinstance(item, str):
            raise Refused(
                f"{path}: item {number} of `{one_line(key)}` is not plain text. "
                "If it holds a colon or brackets, put it in quotes."
            )
    return value
