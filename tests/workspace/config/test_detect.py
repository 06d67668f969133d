import os

import pytest

from supervision.processes import environment
from supervision.workspace.config.detect import detect
from tests.support.repos import make_repo, write_files

NODE = {"package.json": '\ufeff{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}'}
PYTHON = {"tests/unit/test_a.py": "def test_a(): ..."}
PYTEST = "python3 -m pytest -q"
CASES = {  # name: (files, gates, setup)
    "nothing": ({"README.md": ""}, [], None),
    "pytest": (PYTHON, [PYTEST], None),
    "unittest": ({"tests/test_a.py": "import unittest"}, ["python3 -m unittest discover -s tests"], None),
    "django": ({"manage.py": ""}, ["python3 manage.py test"], None),
    "pip": (
        PYTHON | {"requirements.txt": ""},
        [PYTEST],
        "python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt pytest",
    ),
    "uv": (
        PYTHON | {"uv.lock": "", "pyproject.toml": 'project.optional-dependencies.test = ["pytest"]'},
        ["uv run pytest -q"],
        "uv sync --frozen --extra test",
    ),
    "poetry": (PYTHON | {"poetry.lock": ""}, ["poetry run pytest -q"], "poetry install --no-interaction"),
    "go": ({"go.mod": "", "tests/data.txt": ""}, ["go test ./..."], None),
    "go workspace": ({"go.work": "use (\n\t./a\n\t./b\n)"}, ["go test ./a/... ./b/..."], None),
    "cargo workspace": ({"Cargo.toml": "[workspace]"}, ["cargo test --workspace"], None),
    "npm": (NODE | {"package-lock.json": ""}, ["npm test"], "npm ci"),
    "npm, no lock": (NODE, ["npm test"], "npm install --no-package-lock"),
    "pnpm": (NODE | {"pnpm-lock.yaml": ""}, ["pnpm test"], "pnpm install --frozen-lockfile"),
    "yarn 4": (NODE | {"yarn.lock": "__metadata:"}, ["yarn test"], "yarn install --immutable"),
    "npm's placeholder": ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, [], None),
    "broken package.json": ({"package.json": "[", "go.mod": ""}, ["go test ./..."], None),
    "one folder down": (
        {"my api/go.mod": "", "web/package.json": NODE["package.json"], "web/package-lock.json": ""},
        ["cd 'my api' && go test ./...", "cd web && npm test"],
        "(cd web && npm ci)",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_gates_and_setup_follow_the_repositorys_files(name, tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "_remembered", {"PATH": os.devnull})
    files, gates, setup = CASES[name]
    write_files(tmp_path, files)
    found = detect(tmp_path)
    assert ([gate.command for gate in found.gates], found.setup) == (gates, setup)
    assert len({gate.name for gate in found.gates}) == len(gates)


def test_only_ignored_env_files_for_development_are_copied(tmp_path):
    ignored = {".gitignore": ".env\n.env.production", ".env": "", ".env.production": ""}
    assert detect(make_repo(tmp_path, ignored | {".env.test": ""})).copy == (".env",)
