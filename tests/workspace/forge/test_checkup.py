import pytest

from supervision.engine.forge_settings import ForgeSettings
from supervision.workspace.forge.checkup import check_forge
from supervision.workspace.git.repository import open_repository


def troubles(forge, **keys):
    findings = check_forge(open_repository(forge.repo), ForgeSettings(**forge.settings(**keys)))
    assert not any(token in str(findings) for token in forge.tokens.values())
    return {each.subject: each.text for each in findings if each.verdict != "ok"}


def test_it_finds_a_misspelt_label_and_a_token_that_only_reads(forge, monkeypatch):
    assert troubles(forge, label="zqk") == {}
    assert troubles(forge, label="zqkk")["Label"].endswith('Did you mean "zqk"?')

    monkeypatch.setenv("COPILOT_GITHUB_TOKEN", forge.tokens["bot"])
    assert "COPILOT_GITHUB_TOKEN has the same token" in troubles(forge)["Token"]

    monkeypatch.setenv(forge.TOKEN_ENV, forge.tokens["stranger"])
    assert "may only read" in troubles(forge, label="zqk")["Repository"]


@pytest.mark.slow
def test_it_names_the_scopes_that_a_writers_gitea_token_lacks(gitea, monkeypatch):
    monkeypatch.setenv(gitea.TOKEN_ENV, gitea.server.new_token("bot", "read:repository", "read:issue"))
    found = troubles(gitea, label="zqk")
    assert "read:user" in found["Account"]
    assert "write:repository" in found["Pull requests"] and "write:issue" in found["Issues"]

    enough = gitea.server.new_token("bot", "read:user", "write:repository", "write:issue")
    monkeypatch.setenv(gitea.TOKEN_ENV, enough)
    assert troubles(gitea, label="zqk") == {}


def test_it_names_a_missing_scope_on_github_and_an_outage(github):
    github.server.extra_headers["X-OAuth-Scopes"] = "gist, read:org"
    assert 'lacks the scope "repo"' in troubles(github)["Pull requests"]

    github.fail(503, on="/labels")
    assert "is unavailable" in troubles(github, label="zqk")["Connection"]
