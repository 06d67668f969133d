import re
import socket
from importlib.metadata import version

import httpx
import pytest

from supervision.engine.errors import Refused
from tests.support.needs import ROOT
from tests.support.programs import manage
from tests.support.repos import make_repo
from tests.support.zqk import add_change
from zqk_site import variables

BEHIND_TLS = {"ZQK_PUBLIC_URL": "https://zqk.example.com"}


@pytest.mark.slow
def test_the_deployment_check_is_clean_behind_tls(zqk):
    checked = manage(zqk, "check", "--deploy", "--fail-level", "WARNING", **BEHIND_TLS)

    assert (checked.code, checked.out) == (0, "System check identified no issues (0 silenced).\n"), (
        checked.err
    )


@pytest.mark.slow
def test_behind_tls_plain_requests_are_redirected_but_for_the_health_check(zqk):
    server = zqk.start("serve", "--port", port := free_port(), "--no-worker", env=BEHIND_TLS)
    server.says("Sign in")
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        host = {"Host": "zqk.example.com"}
        proxied = client.get("/sign-in/", headers=host | {"X-Forwarded-Proto": "https"})

        assert client.get("/healthz").status_code == 200
        assert client.get("/", headers=host).headers["Location"] == "https://zqk.example.com/"
        assert "Secure" in proxied.headers["Set-Cookie"] and "Strict-Transport-Security" in proxied.headers


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.mark.slow
def test_manage_py_ignores_another_projects_settings_and_names_a_bad_variable(zqk):
    counted = manage(zqk, "shell", "-v0", "-c", "print(Run.objects.count())", DJANGO_SETTINGS_MODULE="theirs")
    refused = manage(zqk, "showmigrations", ZQK_LOG_LEVEL="loud")

    assert counted.out == "0\n", counted.err
    assert refused.err.startswith('manage.py: ZQK_LOG_LEVEL is "loud"')


@pytest.mark.slow
def test_logs_carry_the_id_of_the_run(zqk, tmp_path):
    repo = make_repo(tmp_path / "shop", {"app.txt": ""})
    zqk.actor(apply="echo fixed > app.txt; tick")
    add_change(repo)

    ran = zqk("run", "fix", "--repo", repo, env={"ZQK_LOG_LEVEL": "info"})

    assert re.search(r"INFO supervision\.\S+ run=1 Taken up by worker", ran.err), ran.err


def test_the_version_is_shown(zqk):
    assert zqk("--version").out == f"zqk {version('zqk')}\n"


@pytest.mark.parametrize(
    ("read", "text"),
    [
        *((variables.web_origin, text) for text in ("zqk.example", "https://a.example/zqk", "http://a:x")),
        *((variables.length_of_time, text) for text in ("30", "0d", "9" * 30 + "d")),
    ],
)
def test_a_wrong_value_is_named(read, text, monkeypatch):
    monkeypatch.setenv("ZQK_SETTING", text)
    with pytest.raises(Refused, match=f'ZQK_SETTING is "{text}". Set it to'):
        read("ZQK_SETTING")


def test_every_variable_that_settings_read_is_declared():
    read = set(re.findall(r'"(ZQK_[A-Z_]+)"', (ROOT / "zqk_site/settings.py").read_text()))

    assert read and read <= set(variables.VARIABLES)
