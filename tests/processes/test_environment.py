import socket

from supervision.processes import environment
from supervision.processes.environment import child_environment, remember_user_environment


def test_a_child_gets_the_users_variables_and_none_of_zqks(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "_remembered", None)
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE", raising=False)
    for name in ("DATABASE_URL", "ZQK_DATABASE_URL", "ZQK_REDIS_URL", "ZQK_SECRET_KEY", "GIT_DIR"):
        monkeypatch.setenv(name, "given")
    remember_user_environment()
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "zqk_site.settings")
    monkeypatch.delenv("DATABASE_URL")
    env = child_environment(run_id=7, repo=tmp_path)
    assert {name for name in env if name.startswith("ZQK_")} == {"ZQK_RUN_ID", "ZQK_REPO", "ZQK_PORT"}
    assert (env["DATABASE_URL"], env["ZQK_RUN_ID"]) == ("given", "7")
    assert not {"DJANGO_SETTINGS_MODULE", "GIT_DIR"} & set(env)


def test_each_run_has_a_free_port_of_its_own(tmp_path):
    ports = [int(child_environment(run_id=n, repo=tmp_path)["ZQK_PORT"]) for n in range(50)]
    assert len(set(ports)) == 50
    socket.create_server(("127.0.0.1", ports[-1])).close()
