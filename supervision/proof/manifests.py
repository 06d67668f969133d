"""Files that both describe a package and say how it is tested, such as package.json."""

import configparser
import io
import json
import posixpath
import tomllib
from collections.abc import Callable
from typing import Any

import tomlkit

Settings = dict[str, Any]

_PYTHON_TOOLS = ("pytest", "tox", "coverage", "ruff", "mypy", "pylint", "pyright", "poe", "hatch.envs")
# These keys say how it is tested. A dot leads into a table.
_TEST_KEYS = {
    "package.json": (
        "scripts",
        "config",
        "jest",
        "mocha",
        "ava",
        "tap",
        "c8",
        "nyc",
        "babel",
        "eslintConfig",
    ),
    "pyproject.toml": (
        *(f"tool.{tool}" for tool in _PYTHON_TOOLS),
        "tool.pdm.scripts",
        "project.entry-points.pytest11",
    ),
    "setup.cfg": ("tool:pytest", "tox:tox", "testenv", "flake8", "mypy", "coverage:run", "coverage:report"),
    "Cargo.toml": (
        *("test", "lints", "profile.test", "package.autotests", "workspace.default-members"),
        *("lib.test", "lib.doctest", "lib.harness"),
    ),
}


def is_manifest(path: str) -> bool:
    return posixpath.basename(path) in _TEST_KEYS


def may_be_only_test_settings(path: str) -> bool:
    """Whether such a file is sometimes added for nothing but a test runner's settings."""
    return posixpath.basename(path) in ("pyproject.toml", "setup.cfg")


def with_test_settings_of(path: str, code: bytes, tests: bytes) -> bytes:
    """The version `code`, with the test settings of the version `tests`. One that can't be read stands."""
    load, dump = _FORMATS[posixpath.splitext(path)[1]]
    try:
        ours, theirs, mixed = (load(content.decode("utf-8-sig")) for content in (code, tests, code))
        for key in _TEST_KEYS[posixpath.basename(path)]:
            _copy(key.split("."), theirs, mixed)
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return code
    if mixed == ours:
        return code
    return tests if mixed == theirs else dump(mixed).encode()


def _copy(key: list[str], source: Settings, target: Settings) -> None:
    first, *rest = key
    if rest:
        _copy(rest, source.get(first, {}), target.setdefault(first, {}))
        if not target[first]:
            del target[first]
    elif first in source:
        target[first] = source[first]
    else:
        target.pop(first, None)


def _load_ini(text: str) -> Settings:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def _dump_ini(settings: Settings) -> str:
    parser, text = configparser.RawConfigParser(), io.StringIO()
    parser.read_dict(settings)
    parser.write(text)
    return text.getvalue()


_FORMATS: dict[str, tuple[Callable[[str], Settings], Callable[[Settings], str]]] = {
    ".json": (json.loads, lambda settings: json.dumps(settings, indent=2)),
    ".toml": (tomllib.loads, tomlkit.dumps),
    ".cfg": (_load_ini, _dump_ini),
}
