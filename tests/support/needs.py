"""What some tests need from outside the checkout."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
TOOLS = ROOT / ".tools"


def missing(reason):
    """Skip on a developer's machine. In CI, which installs everything, a skip would hide a fault."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def shared(relative):
    """A path in the reference data, which is kept beside the checkout and is not part of it."""
    if not SHARED.is_dir():
        pytest.skip(f"the reference data is not at {SHARED}")
    path = SHARED / relative
    if not path.exists():
        pytest.fail(f"{relative} is missing from the reference data in {SHARED}")
    return path
