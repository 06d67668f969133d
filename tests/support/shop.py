"""The smallest repository worth supervising: its one gate passes once app.txt says "fixed"."""

from tests.support.repos import make_repo

GATE = '[[gates]]\nname = "tests"\ncommand = "sh check.sh"\n'
CHECK = 'grep -q fixed app.txt || { echo "app.txt:1: error: it says $(cat app.txt)"; exit 1; }\n'
FIX = "echo fixed > app.txt; tick; echo Done."


def make_shop(folder):
    return make_repo(folder, {"app.txt": "broken\n", "check.sh": CHECK, "zqk.toml": GATE})


def failing_with(message):
    return f"echo '{message}' >&2; exit 1"
