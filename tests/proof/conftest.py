import os
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def this_python_first(monkeypatch):
    """The shops' gates call `python`, which must be one that has pytest."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
