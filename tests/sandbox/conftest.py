import pytest

from tests.support.sandbox import Machine


@pytest.fixture(params=["full", "files"])
def machine(request, tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch, request.param)


@pytest.fixture
def full(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch, "full")
