import pytest

from tests.support.goals import START, changes_in, goal_repo


def test_the_json_is_the_contracts_and_the_words_say_what_to_do(loop, tmp_path):
    repo = goal_repo(tmp_path / "shop")
    assert loop("goals", "check", "--repo", repo, "--now", START.isoformat(), "--json").out.startswith(
        '{"goal": "coverage", "value": 81, "target": 90, "gap": 0.1, "action": "created"'
    )
    said = loop("goals", "check", "--now", "2026-01-01T10:07", cwd=repo).out
    assert "task open since 10:02" in said
    assert f"zqk run {changes_in(repo)[0]}" in said


@pytest.mark.parametrize(
    ("words", "fix"),
    [
        (["check", "--now", "soon"], "Write it as"),
        (["resume", "covrage"], 'Did you mean "coverage"'),
        (["resume", "coverage"], "not escalated"),
    ],
)
def test_bad_input_is_refused_with_its_fix(loop, tmp_path, words, fix):
    ran = loop("goals", *words, "--repo", goal_repo(tmp_path / "shop"))
    assert (ran.code, ran.out, fix in ran.err) == (2, "", True)
