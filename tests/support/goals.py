"""Repositories with goals, and what a scripted analysis model says."""

import json
from datetime import UTC, datetime, timedelta

import tomlkit

from tests.support.repos import make_repo

START = datetime(2026, 1, 1, 10, 2, tzinfo=UTC)


def goal(name="coverage", **keys):
    """81 of 90 while n.txt is as `goal_repo` has it."""
    table = {"name": name, "command": "cat n.txt", "target": 90, "start": START}
    return {
        key: value
        for key, value in (table | {"deadline": START + timedelta(days=60)} | keys).items()
        if value is not None
    }


def settings_text(*goals, **tables):
    return tomlkit.dumps(tables | {"goals": list(goals) or [goal()]})


def goal_repo(folder, *goals, value=81, **tables):
    return make_repo(folder, {"n.txt": f"{value}\n", "zqk.toml": settings_text(*goals, **tables)})


def analysis_by(model):
    return {"base_url": model.url + "/v1", "model": "scripted"}


def answer(**task):
    given = {"name": "Test the parser", "description": "Cover its errors.", "assigned_to_role": "developer"}
    return json.dumps(
        {"root_cause": "The parser has no tests.", "corrective_task": given | {"priority": "medium"} | task}
    )


def changes_in(repo):
    return sorted(path.name for path in repo.glob("openspec/changes/*") if path.name != "archive")
