"""Which forge a checkout belongs to, and where its token may go."""

import os
from pathlib import Path

import pytest

from supervision.engine.errors import Refused
from supervision.workspace.config.project_settings import parse_settings
from supervision.workspace.forge.address import NoForge, find_address
from supervision.workspace.forge.connect import connect
from supervision.workspace.forge.github import api_addresses
from supervision.workspace.git.repository import open_repository
from tests.support import needs
from tests.support.repos import git

SHOP = "https://github.com/team/shop"
SSH_CONFIG = """
Host work github.com-work
  HostName github.com
Host tunnel
  HostName ssh.github.com
Host git.example.org
  HostName bastion.example.org
Host gitea.example.com
  HostName 192.0.2.7
"""


@pytest.fixture(autouse=True)
def own_configuration(tmp_path, monkeypatch):
    (tmp_path / "ssh_config").write_text(SSH_CONFIG)
    monkeypatch.setenv("GIT_SSH_COMMAND", f"{needs.program('ssh')} -F {tmp_path}/ssh_config")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


def settings(keys=""):
    return parse_settings(f"[forge]\n{keys}", Path("zqk.toml")).forge


def address(repo, remote, keys=""):
    git(repo, "config", "remote.origin.url", remote)
    return find_address(open_repository(repo), settings(keys))


def test_every_spelling_of_a_remote_leads_to_its_forge(repo):
    remotes = {
        SHOP: f"github {SHOP}",
        "https://writer:p%40ss@GitHub.com:443/team/shop.git/": f"github {SHOP}",
        "git@github.com:team/shop.git": f"github {SHOP}",
        "ssh://git@github.com:22/team/shop": f"github {SHOP}",
        "work:team/shop": f"github {SHOP}",
        "git@github.com-work:/team/shop.git": f"github {SHOP}",
        "ssh://git@tunnel:443/team/shop.git": f"github {SHOP}",
        "git@codeberg.org:team/shop.js.git": "gitea https://codeberg.org/team/shop.js",
        "ssh://git@gitea.example.com:2222/team/shop.git": "gitea https://gitea.example.com/team/shop",
        "http://gitea.example.com:3000/code/team/shop.git": "gitea http://gitea.example.com:3000/code/team/shop",
    }
    found = {remote: address(repo, remote) for remote in remotes}
    assert {remote: f"{each.kind} {each}" for remote, each in found.items()} == remotes


def test_instead_of_is_followed_unless_it_leads_to_a_mirror(repo):
    git(repo, "config", "url.git@github.com:.insteadOf", "hub:")
    git(repo, "config", "url.https://mirror.example.com/.insteadOf", "https://github.com/")
    assert [str(address(repo, remote)) for remote in ("hub:team/shop", SHOP)] == [SHOP, SHOP]


def test_enterprise_has_its_api_below_its_own_address(repo):
    hosts = ("github.com", "team.ghe.com", "github.example.com")
    assert [api_addresses(address(repo, f"https://{host}/team/shop")) for host in hosts] == [
        ("https://api.github.com", "https://api.github.com/graphql"),
        ("https://api.team.ghe.com", "https://api.team.ghe.com/graphql"),
        ("https://github.example.com/api/v3", "https://github.example.com/api/graphql"),
    ]


def test_an_address_as_people_paste_it_is_understood(repo):
    for url in ("https://GitHub.com/", "https://api.github.com", SHOP, f"{SHOP}.git"):
        assert str(address(repo, SHOP, f'url = " {url} "')) == SHOP
    keys = 'kind = "gitea"\nurl = "https://git.example.com:3000/api/v1"\nrepository = "/team/shop.git"'
    assert (
        str(address(repo, "git@git.example.com:team/shop", keys)) == "https://git.example.com:3000/team/shop"
    )


def test_url_may_name_a_host_that_ssh_reaches_by_another_name(repo):
    found = address(repo, "git.example.org:team/shop", 'kind = "gitea"\nurl = "https://git.example.org"')
    assert str(found) == "https://git.example.org/team/shop"


def test_a_remote_that_tells_too_little_says_which_key_to_set(repo):
    for remote in ("/srv/git/team/shop.git", "file:///srv/team/shop", "git@example.com:shop.git"):
        with pytest.raises(NoForge, match="set `url` and `repository`"):
            address(repo, remote)
    with pytest.raises(NoForge, match="Set `kind`"):
        address(repo, "git@git.example.com:team/shop", 'token_env = "A"')


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ('url = "https://github.example.com"', "https://github.example.com/team/shop"),
        ('url = "http://github.com"', "http://github.com/team/shop"),
        ('url = "http://127.0.0.1:3000"', "http://127.0.0.1:3000/team/shop"),
        ('repository = "stranger/shop"', "https://github.com/stranger/shop"),
    ],
)
def test_zqk_toml_alone_cannot_lead_the_token_away_from_the_remotes(repo, keys, named):
    for remote in (SHOP, "git@github.com:team/shop"):
        with pytest.raises(Refused, match=f"git config --add zqk.forge {named}"):
            address(repo, remote, keys)

    git(repo, "config", "--add", "zqk.forge", named)
    assert str(address(repo, SHOP, keys)) == named


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('url = "https://writer:hunter2hunter2@github.com"', "has a user or password"),
        ('url = "github.com"', "front page"),
        ('repository = "team/../hunter2"', "an owner and a name"),
        (f'token_env = "ghp_hunter2{"a" * 30}"', "not the token"),
        ('label = "a, b"', "no comma"),
        ('every = "0.1s"', "or longer"),
        ("rounds = -1", "from 0"),
        ('token = "hunter2"', "token_env"),
    ],
)
def test_a_bad_key_is_refused_without_showing_a_secret(keys, words):
    with pytest.raises(Refused, match=words) as refusal:
        settings(keys)
    assert "hunter2" not in str(refusal.value)


def test_a_token_that_is_missing_or_mangled_names_its_variable(repo, monkeypatch):
    git(repo, "config", "remote.origin.url", SHOP)
    for value, words in (("", "SHOP_FORGE, which `token_env`"), ('"quoted-token"', "with no quotes")):
        monkeypatch.setenv("SHOP_FORGE", value)
        with pytest.raises(Refused, match=words):
            connect(open_repository(repo), settings('token_env = "SHOP_FORGE"'))
