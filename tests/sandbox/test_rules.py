"""The sandbox's rules that need no process: variables, hosts, settings and advice."""

import pytest

from supervision.engine.errors import Refused
from supervision.engine.hosts import destination_of
from supervision.processes.sandbox.grants import Purpose
from supervision.processes.sandbox.layout import Access, Layout
from supervision.processes.sandbox.refusals import Limits, find_refusals
from supervision.processes.sandbox.tiers import choose_tier
from supervision.processes.sandbox.variables import filtered
from supervision.workspace.config.detect import detect
from supervision.workspace.config.project_settings import load_settings
from supervision.workspace.config.starter_settings import write_starter
from tests.support.repos import make_repo, write_files

PRIVATE = {
    "GITHUB_TOKEN": "test",
    "AWS_ACCESS_KEY_ID": "made-up",
    "stripe_secret": "made-up",
    "PGPASSWORD": "postgres",
    "DATABASE_URL": "sqlite:///real.db",
    "WAREHOUSE": "postgresql://db.example.com/shop",
    "BACKEND": "https://me:made-up@example.com",
    "ODBC": "Server=a;Password=b",
    "SENTRY_DSN": "https://0123456789abcdef0123@example.com/1",
    "MINE": "ghp_" + "a1B2" * 9,
    "SSH_AUTH_SOCK": "/run/agent",
    "DOCKER_HOST": "tcp://127.0.0.1:2375",
}
ORDINARY = {
    "PATH": "/usr/bin",
    "TOKENIZERS_PARALLELISM": "false",
    "MAX_THINKING_TOKENS": "8000",
    "GIT_AUTHOR_EMAIL": "a@example.com",
    "UPSTREAM": "ssh://git@example.com/shop",
    "DJANGO_SETTINGS_MODULE": "shop.settings",
    "SSL_CERT_FILE": "/etc/ssl/cert.pem",
}


@pytest.mark.parametrize("purpose", [Purpose.AGENT, Purpose.SETUP, Purpose.GATE])
def test_private_variables_are_withheld_unless_listed(purpose):
    assert filtered(PRIVATE | ORDINARY, purpose, []) == ORDINARY
    listed = filtered(PRIVATE, purpose, ["DATABASE_URL", "AWS_*"])
    assert set(listed) == {"DATABASE_URL", "AWS_ACCESS_KEY_ID"}


def test_a_private_git_setting_is_blanked_so_that_git_still_starts():
    env = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "http.extraHeader",
        "GIT_CONFIG_VALUE_0": "Basic bWU=",
    }
    kept = filtered(env, Purpose.GATE, [])
    assert kept == env | {"GIT_CONFIG_KEY_0": "zqk.withheld", "GIT_CONFIG_VALUE_0": ""}


@pytest.mark.parametrize(
    ("listed", "wanted", "is_covered"),
    [
        ("example.com", "EXAMPLE.com.:443", True),
        ("example.com", "example.com:22", False),
        ("example.com", "a.example.com:443", False),
        ("*.example.com", "a.b.example.com:443", True),
        ("*.example.com", "badexample.com:443", False),
        ("https://example.com:8443/simple", "example.com:8443", True),
        ("example.com", "http://example.com@other.test/", False),
    ],
)
def test_a_host_matches_by_whole_labels_and_port(listed, wanted, is_covered):
    assert destination_of(listed).covers(destination_of(wanted)) is is_covered


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('pass_env = ["KEY=made-up"]', "names of variables"),
        ('[sandbox]\nmode = "on"', "sandbox.mode"),
        ('[sandbox]\nports = ["5432"]', "a list of ports"),
        ('[sandbox]\nhosts = ["a b"]', "not a host"),
        ('[sandbox]\nhosts = ["me:made-up@a.test"]', "the host alone"),
        ('[sandbox]\nread = ["~/data/*"]', "one file or folder"),
        ("[sandbox]\nport = [5432]", 'Did you mean "ports"'),
    ],
)
def test_a_wrong_setting_is_named_without_its_secret(tmp_path, text, words):
    write_files(tmp_path, {"zqk.toml": text})
    with pytest.raises(Refused, match=words) as refusal:
        load_settings(tmp_path)
    assert "made-up" not in str(refusal.value)


def test_a_wrong_default_mode_is_refused_and_the_file_outranks_it(monkeypatch):
    monkeypatch.setenv("ZQK_SANDBOX", "no")
    with pytest.raises(Refused, match='ZQK_SANDBOX is "no"'):
        choose_tier(None)
    assert choose_tier("off") == "off"


@pytest.mark.parametrize(
    ("output", "advice"),
    [
        (
            "FileNotFoundError: [Errno 2] No such file or directory: '{home}/my data/a'",
            'read = ["~/my data/a"]',
        ),
        ("mkdir: cannot create directory ‘{home}/.tool’: Read-only file system", 'write = ["~/.tool"]'),
        ("Error: EACCES: permission denied, open '{home}/my data/new'", 'write = ["~/my data"]'),
        ("cat: {home}/.ssh/config: Permission denied", "could expose keys"),
        ("cat: {home}/.aws: No such file or directory", "could expose keys"),
        ("ls: cannot open directory '{home}': Permission denied", "could expose keys"),
        ("cp: cannot stat '{home}/shop/.env': No such file or directory", "`copy`"),
        ("/bin/sh: 1: cannot create {home}/logs/b: Directory nonexistent", 'write = ["~/logs"]'),
        ("Error: getaddrinfo EAI_AGAIN api.example.com", 'hosts = ["api.example.com"]'),
        ("Error: getaddrinfo EAI_AGAIN nowhere.invalid", None),
        ("not ok 1 writes a report: /etc/never-there not found", None),
        ("KeyError: 'DATABASE_URL'", 'pass_env = ["DATABASE_URL"]'),
        ("KeyError: 'GITHUB_TOKEN'", "set a test value"),
        ("cat: {home}/never-there: No such file or directory", None),
        ("Read {home}/my data/a, and found 3 rows", None),
        ("assert 200 == 403", None),
    ],
)
def test_advice_fits_what_the_output_complains_of(tmp_path, output, advice):
    home = tmp_path / "user"
    write_files(
        home, dict.fromkeys(["my data/a", "logs/a", ".ssh/config", ".aws/a", "shop/.env", "work/a"], "")
    )
    layout = Layout()
    for system in ("/bin", "/etc"):
        layout.set(system, Access.READ)
    layout.set(home / "work", Access.WRITE)
    limits = Limits(
        str(home / "work"),
        str(home),
        PRIVATE,
        None,
        layout,
        open_ports=[],
        refused_hosts=["a.test"],
        checkout=f"{home}/shop",
    )
    fixes = [each.fix for each in find_refusals(output.format(home=home), limits)]
    assert [advice in fix for fix in fixes] == ([True] if advice else [])


def test_init_suggests_the_ports_that_the_project_names_but_opens_none(tmp_path):
    files = {
        "compose.yaml": 'services:\n  db:\n    ports:\n      - "127.0.0.1:5433:5432"\n# - "9999:9999"\n',
        ".env.example": "REDIS_URL=redis://localhost/0\nSEARCH=http://localhost:9200\n",
    }
    repo = make_repo(tmp_path / "shop", files)
    write_starter(repo / "zqk.toml", detect(repo))
    assert "\n# ports = [5433, 6379, 9200]\n" in (repo / "zqk.toml").read_text()
    assert load_settings(repo).sandbox.ports == ()
