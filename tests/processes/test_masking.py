import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supervision.processes.masking import MASK, Masker

BODY = "Zq7Lw2Xv9Rt4" * 4
OWN = "correct horse/battery"
PREFIXES = [
    "sk-",
    "sk-ant-api03-",
    "sk-proj-",
    "ghp_",
    "github_pat_",
    "xoxb-1",
    "AIza",
    "hf_",
    "glpat-",
    "ya29.",
]
KEYS = [*(prefix + BODY for prefix in PREFIXES), "AKIA" + "Q7" * 8, f"eyJ{BODY}.eyJ{BODY * 12}.{BODY}", OWN]
LABELLED = [
    "Authorization: Bearer {}",
    "postgres://app:{}@db/app",
    "aws_secret_access_key = {}",
    "dsn https://{}@o1.ingest.example.com/7",
    "GET http://example.com/a?page=2&access_token={}&b=1 failed",
]
PEM = ["-----BEGIN RSA PRIVATE " + "KEY-----", BODY, BODY, "Zq7Lw2Xv", "-----END RSA PRIVATE KEY-----"]
ORDINARY = [
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "sha512-" + BODY + "==",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "Unexpected token: the password is wrong, api_key=None, max_tokens=4096",
    "task-Runner2000-with-a-long-name and sk-learn-compatible-estimator-v2",
    "npm_config_user_agent hf_hub_download ASIAPACIFICREGIONNAMES",
    "Bearer authentication_is_required_here",
    'f"postgres://{user}:{password}@{host}" http://localhost:8000/@me git@example.com:a/b',
    "https://example.com/?key=created_at&token={token} https://first.last@example.com/a",
    'if line == "-----BEGIN PRIVATE KEY-----":',
]


def in_pieces(*pieces):
    stream = Masker([OWN]).stream()
    return "".join(map(stream.feed, pieces)) + stream.finish()


def at_every_split(text):
    return {in_pieces(*text), *(in_pieces(text[:at], text[at:]) for at in range(len(text)))}


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:8])
@pytest.mark.parametrize("line", ["key={} ok\n", "{}", "\x1b[31m\x1b[K{}\x1b[m\n", '"a\\n{}"'])
def test_a_key_is_masked_wherever_a_read_ends(key, line):
    assert at_every_split(line.format(key)) == {line.format(MASK)}


@pytest.mark.parametrize("line", LABELLED)
def test_a_value_is_masked_by_its_place(line):
    assert at_every_split(line.format(BODY)) == {line.format(MASK)}


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PEM),
        "\r\n".join(PEM),
        json.dumps("\n".join(PEM)),
        "\n".join(f"  {n}\t{line}" for n, line in enumerate(PEM)),
    ],
    ids=["plain", "crlf", "json", "numbered"],
)
def test_a_private_key_is_masked_and_what_follows_is_kept(text):
    for masked in at_every_split(f"before\n{text}\nafter\n"):
        assert "Zq7" not in masked and masked.startswith("before\n") and masked.endswith("\nafter\n")


@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_text_is_left_alone(line):
    assert at_every_split(line) == {line}


@given(st.lists(st.sampled_from([*KEYS, *PEM, *ORDINARY, *LABELLED, "\n", '"', "\\", " ", "é"])))
def test_json_stays_valid(parts):
    assert isinstance(json.loads(Masker([OWN]).mask(json.dumps("".join(parts)))), str)


def test_secrets_are_learnt_from_variables_and_env_files(tmp_path, monkeypatch):
    monkeypatch.setenv("ZQK_SECRET_KEY", "first-of-them")
    (tmp_path / ".env").write_text(
        'export DB_PASSWORD="second of them"\nURL=redis://:third%2Fone@db\nNAME=plain-value\n'
    )
    env = {"MY_TOKEN": "fourth-one", "PGPASSWORD": "postgres", "TOKEN_FILE": "token.json"}
    masker = Masker.for_environment(env, env_files=[tmp_path / ".env", tmp_path / "absent"])
    assert masker.mask("first-of-them second of them third/one fourth-one") == " ".join([MASK] * 4)
    assert masker.mask("postgres token.json plain-value") == "postgres token.json plain-value"
