import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def zqk_home(tmp_path_factory, monkeypatch):
    """Every test has a home of its own, so none reads or writes the developer's."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ZQK_HOME", str(home))
    return home
