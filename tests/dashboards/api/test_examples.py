"""The docs page fills each request with its schema's example, so each must be one that is accepted."""

import pytest

from tests.support.repos import make_repo


@pytest.fixture
def examples(api):
    document = api.get("/openapi.json")
    found = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if body := operation.get("requestBody"):
                schema = body["content"]["application/json"]["schema"]
                name = schema.get("allOf", [schema])[0]["$ref"].rpartition("/")[2]
                [found[method.upper(), path.removeprefix("/api/v1")]] = document["components"]["schemas"][
                    name
                ]["examples"]
    return found


def test_every_example_is_well_formed(api, examples):
    assert len(examples) > 20
    for (method, path), body in examples.items():
        answer = api(method, path.format(project_id=9, run_id=9, goal_id=9, change="x"), body).json()
        assert answer["code"] in ("not-found", "refused"), (path, answer)


@pytest.mark.slow
def test_the_examples_take_a_new_project_to_a_run(
    api, examples, tmp_path, monkeypatch, django_db_reset_sequences
):
    monkeypatch.setenv("HOME", str(tmp_path))
    make_repo(tmp_path / "shop", {"cart.py": ""})
    for method, path in (
        ("POST", "/projects"),
        ("PUT", "/projects/{project_id}/settings"),
        ("PUT", "/projects/{project_id}/harness"),
        ("POST", "/projects/{project_id}/changes"),
        ("POST", "/runs"),
        ("POST", "/runs/{run_id}/comments"),
        ("POST", "/runs/{run_id}/cancel"),
        ("POST", "/runs/{run_id}/retry"),
    ):
        answer = api(method, path.format(project_id=1, run_id=1), examples[method, path])
        assert answer.status_code in (200, 201), answer.text
