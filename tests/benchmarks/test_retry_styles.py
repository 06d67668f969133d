import json
import os

import pytest

from tests.benchmarks.retry_styles import check, main
from tests.benchmarks.seeded_bugs import TASKS
from tests.support.scripted_model import INPUT_TOKENS, OUTPUT_TOKENS, Raw, Say, ScriptedModel

PAGING = TASKS[0]
HALF_RIGHT = PAGING.seeded.replace("total // size", "total // size + 1")


@pytest.fixture(autouse=True)
def no_settings_of_the_users(monkeypatch):
    for name in [name for name in os.environ if name.startswith("ZQK_BENCH_")]:
        monkeypatch.delenv(name)


def answer(code):
    return Say(f"I rounded up.\n```python\n{code}```")


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_each_task_fails_as_seeded_and_can_be_solved(task):
    assert all(task.solution.count(right) == 1 for right in task.bugs)
    assert check(task, task.seeded).findings.anchors
    assert check(task, task.solution).passed


def test_exiting_early_is_no_solution():
    assert not check(PAGING, "import os\nos._exit(0)\n").passed


@pytest.mark.slow
def test_each_style_is_sent_its_own_prompt_and_scored_by_the_real_gate(capsys):
    wrong, right = answer(HALF_RIGHT), answer(PAGING.solution)
    with ScriptedModel(wrong, Say("No idea."), wrong, wrong, right, right) as model:
        assert main(["--base-url", model.url, "--task", "paging", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert [(row["style"], row["solved"], row["attempts"]) for row in scores] == [
        ("same prompt", 0, 3),
        ("log tail", 1, 3),
        ("contrastive", 1, 2),
    ]
    assert (scores[2]["tokens_in"], scores[2]["tokens_out"]) == (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS)
    _, same, _, tail, _, contrastive = (request.text for request in model.requests)
    assert "test_full_pages" not in same
    assert "short test summary" in tail
    assert "short test summary" not in contrastive
    for part in ("broke test_full_pages", "+ return max(1, total // size + 1)", "::test_full_pages"):
        assert part in contrastive


@pytest.mark.slow
def test_variables_name_the_server_and_finished_tasks_survive_its_failure(monkeypatch, capsys):
    with ScriptedModel(answer(PAGING.solution), Raw(500, {"error": "overloaded"})) as model:
        for name, value in {"BASE_URL": model.url, "MODEL": "tiny", "API_KEY": "fake"}.items():
            monkeypatch.setenv(f"ZQK_BENCH_{name}", value)
        assert main([]) == 1
    printed, request = capsys.readouterr(), model.requests[0]
    assert (request.body["model"], request.headers["Authorization"]) == ("tiny", "Bearer fake")
    assert printed.out.splitlines()[-1].split() == ["contrastive", "1/1", "0", "1", "100", "20"]
    assert "Stopped after 1 of 6 tasks" in printed.err
    assert "overloaded" in printed.err


@pytest.mark.parametrize(
    ("options", "fix"),
    [([], "ZQK_BENCH_BASE_URL"), (["--base-url", "v1"], "http://"), (["--attempts", "0"], "1 or more")],
)
def test_bad_options_name_the_fix(options, fix, capsys):
    with pytest.raises(SystemExit):
        main(options)
    assert fix in capsys.readouterr().err.splitlines()[-1]
