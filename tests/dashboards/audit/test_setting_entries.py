"""What the trail says of a saved file."""

import pytest

from supervision.models import AuditEntry
from supervision.runs import actions
from tests.support.pages import send, words_of
from tests.support.projects import client, project

__all__ = ["client", "project"]

LONG = "# A long comment, as people write them.\n" * 120 + "[budget]\ndaily_usd = 20\n"
GATE = '[[gates]]\nname = "{}"\ncommand = "{}"\n'


def test_an_entry_names_the_key_shows_the_diff_and_is_found_by_either(client, project):
    (project.root / "zqk.toml").write_text(LONG)
    url = f"/projects/{project.pk}/settings/"
    send(client, url, {"budget.daily_usd": "777"})
    send(client, url, {"budget.daily_tokens": "5"})

    for words in ("daily_usd", "→ 777"):
        page = client.get("/audit/", {"q": words})
        [row] = page.context["page"].rows
        assert row.entry.reason == f"{row.entry.actor} saved zqk.toml. budget.daily_usd: 20 → 777"
        assert "[budget] -daily_usd = 20 +daily_usd = 777" in words_of(page)
        assert "\\n" not in words_of(page)


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        (
            GATE.format("lint", "a"),
            GATE.format("new", "n") + GATE.format("lint", "b"),
            'gates.lint.command: "a" → "b"; '
            'gates.new.name: not set → "new"; gates.new.command: not set → "n"',
        ),
        ('copy = ["a"]', 'copy = ["a", "é"]', 'copy: ["a"] → ["a", "é"]'),
        ("proof.require = true", "", "proof.require: true → not set"),
        (f'setup = "{"x" * 900}a"', f'setup = "{"x" * 900}b"', f'setup: …{"x" * 30}a" → …{"x" * 30}b"'),
        ("# One.", "# Two.", "No key has a new value."),
        ("setup = make", 'setup = "make"', 'It could not be read before. setup: not set → "make"'),
    ],
    ids=["gates by name", "list", "removed", "long value", "comment", "broken"],
)
def test_the_reason_says_what_changed(project, before, after, told):
    (project.root / "zqk.toml").write_text(before)
    actions.replace_settings(project=project, text=after, expected_fingerprint=None, actor="ann")
    assert AuditEntry.objects.get(kind="settings-saved").reason == f"ann saved zqk.toml. {told}"


def test_a_harness_is_told_of_in_the_same_way(client, project):
    send(client, f"/projects/{project.pk}/harness/", {"budget.maxCostUsd": "2.5"})
    assert AuditEntry.objects.get(kind="harness-saved").reason.endswith("budget.maxCostUsd: not set → 2.5")


def test_a_save_is_audited_and_masked_while_agents_toml_is_broken(project, zqk_home):
    (zqk_home / "agents.toml").write_text("broken")
    (project.root / ".env").write_text("DB_PASSWORD=shapeless-but-known\n")
    text = 'setup = "make shapeless-but-known"'
    actions.replace_settings(project=project, text=text, expected_fingerprint=None, actor="ann")
    reason = AuditEntry.objects.get(kind="settings-saved").reason
    assert 'setup: not set → "make ' in reason
    assert "shapeless" not in reason
