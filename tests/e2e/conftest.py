import pytest

from tests.support.repos import make_repo

GATE = '[[gates]]\nname = "tests"\ncommand = "sh check.sh"\n'
CHECK = 'grep -q fixed app.txt || { echo "app.txt:1: error: it says $(cat app.txt)"; exit 1; }\n'


@pytest.fixture
def repo(tmp_path):
    """Its one gate passes once app.txt says "fixed"."""
    return make_repo(tmp_path / "shop", {"app.txt": "broken\n", "check.sh": CHECK, "zqk.toml": GATE})
