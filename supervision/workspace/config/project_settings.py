"""Reads zqk.toml, and detects what it leaves out. `engine/settings.py` declares its keys."""

from dataclasses import replace
from pathlib import Path

from supervision.engine.settings import ProjectSettings
from supervision.processes.forge_tokens import withhold_variables
from supervision.workspace.config.detect import detect
from supervision.workspace.files.text import is_present, read_text
from supervision.workspace.files.toml_files import parse_toml, validate_toml

SETTINGS_FILE = "zqk.toml"


def load_settings(repo: Path) -> ProjectSettings:
    """Returns the settings of the checkout whose root is `repo`, and withholds its forge's token."""
    path = repo / SETTINGS_FILE
    if not is_present(path) and not path.is_symlink():
        return detect(repo)
    settings = settings_from(read_text(path), path, repo)
    withhold_variables(settings.forge.token_variables)
    return settings


def declared_settings(repo: Path) -> ProjectSettings:
    """Returns what the checkout's file says, if it has one, with nothing detected."""
    path = repo / SETTINGS_FILE
    return parse_settings(read_text(path), path) if is_present(path) else ProjectSettings()


def settings_from(text: str, path: Path, repo: Path) -> ProjectSettings:
    """Returns what the text says, with the gates of `repo` where it has none. `path` is only for messages."""
    values = parse_toml(text, path)
    declared = validate_toml(ProjectSettings, values, path)
    if "gates" in values:
        return declared
    return replace(declared, gates=detect(repo).gates, gates_detected=True)


def parse_settings(text: str, path: Path) -> ProjectSettings:
    """Returns what the text itself says, with nothing detected. `path` is only for messages."""
    return validate_toml(ProjectSettings, parse_toml(text, path), path)
