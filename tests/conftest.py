import gc
import signal
from contextlib import closing

import pytest
from django.db import connection
from hypothesis import settings

from tests.support.loop import Loop
from tests.support.servers import PostgreSQL, Redis
from tests.support.shop import make_shop
from tests.support.zqk import Zqk

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def zqk_home(tmp_path_factory, monkeypatch):
    """Every test has a home of its own, so none reads or writes the developer's."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ZQK_HOME", str(home))
    return home


@pytest.fixture(autouse=True)
def no_sandbox(monkeypatch):
    """Most scripted agents and gates leave notes outside their folder. tests/sandbox/ turns it back on."""
    monkeypatch.setenv("ZQK_SANDBOX", "off")


@pytest.fixture(autouse=True)
def no_known_forge_tokens(monkeypatch):
    """A process remembers them for good."""
    monkeypatch.setattr("supervision.processes.forge_tokens._tokens", frozenset())


@pytest.fixture(scope="session")
def path_links(tmp_path_factory):
    return tmp_path_factory.mktemp("path")


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory, path_links):
    first = Zqk(tmp_path_factory.mktemp("first"), path_links)
    first.python("from django.db import connection; connection.close()")
    return first.home / "zqk.sqlite3"


@pytest.fixture(scope="session")
def postgresql():
    with closing(PostgreSQL()) as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_modify_db_settings):
    """With ZQK_TEST_DATABASE=postgresql, the in-process tests use a server of their own."""
    if connection.vendor == "postgresql":
        connection.settings_dict["PORT"] = request.getfixturevalue("postgresql").port


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The database goes with its folder. It can't be dropped while the output writer is connected."""
    return True


@pytest.fixture(scope="session")
def migrated_template(tmp_path_factory, path_links, postgresql):
    url = postgresql.new_database()
    Zqk(tmp_path_factory.mktemp("first"), path_links, ZQK_DATABASE_URL=url).python("pass")
    return url.rpartition("/")[2]


@pytest.fixture
def postgresql_url(postgresql, migrated_template):
    """A migrated database of this test's own."""
    return postgresql.new_database(migrated_template)


@pytest.fixture
def redis_server():
    with closing(Redis()) as server:
        yield server


@pytest.fixture
def repo(tmp_path):
    return make_shop(tmp_path / "shop")


@pytest.fixture(scope="session")
def gitea_server():
    from tests.support.forges.gitea import GiteaServer

    with closing(GiteaServer()) as server:
        yield server


@pytest.fixture
def gitea(gitea_server, repo, monkeypatch):
    """An empty project on a real Gitea. It is the `origin` of `repo`."""
    with closing(gitea_server.new_project(repo)) as project:
        monkeypatch.setenv(project.TOKEN_ENV, project.tokens["bot"])
        yield project


@pytest.fixture
def github(repo, tmp_path_factory, monkeypatch):
    """The same on the stand-in for GitHub. A request or reply that GitHub doesn't describe fails the test."""
    from tests.support.forges.github import GitHubProject

    with closing(GitHubProject(repo, tmp_path_factory.mktemp("github"))) as project:
        monkeypatch.setenv(project.TOKEN_ENV, project.tokens["bot"])
        yield project
    assert project.server.faults == []


@pytest.fixture(params=[pytest.param("gitea", marks=pytest.mark.slow), "github"])
def forge(request):
    """Runs a test on both."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def loop(django_db_reset_sequences, tmp_path_factory, path_links, monkeypatch):
    """The run loop in this process, on an empty database: the first run is run 1."""
    with closing(Loop(tmp_path_factory.mktemp("loop"), path_links, monkeypatch)) as in_process:
        yield in_process


@pytest.fixture
def set_up():
    return "embedded"


def pytest_generate_tests(metafunc):
    """End-to-end tests run on both set-ups, unless they parametrize `set_up` or are marked `scale_out`.

    CI repeats on the second set-up only those marked `both_set_ups`, which turn on the database or broker.
    """
    test = metafunc.definition
    if "set_up" not in metafunc.fixturenames or any(
        mark.args[0] == "set_up" for mark in test.iter_markers("parametrize")
    ):
        return
    if test.get_closest_marker("scale_out"):
        metafunc.parametrize("set_up", ["scale-out"])
    elif test.path.parent.name == "e2e" and not test.get_closest_marker("real_agent"):
        tier = pytest.mark.slow if test.get_closest_marker("both_set_ups") else pytest.mark.exhaustive
        again = pytest.param("scale-out", marks=[pytest.mark.scale_out, tier])
        metafunc.parametrize("set_up", ["embedded", again])


@pytest.fixture
def zqk(request, tmp_path_factory, path_links, set_up):
    """The real command. Whatever it started is stopped afterwards."""
    with closing(Zqk(tmp_path_factory.mktemp("zqk"), path_links)) as command:
        if set_up == "embedded":
            command.start_from(request.getfixturevalue("migrated_database"))
        else:
            command.env["ZQK_DATABASE_URL"] = request.getfixturevalue("postgresql_url")
            command.env["ZQK_REDIS_URL"] = request.getfixturevalue("redis_server").url
        yield command


def pytest_collection_finish():
    """The collector would otherwise search every imported module and collected test, again and again."""
    gc.freeze()


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would every command that a test sends it to."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
