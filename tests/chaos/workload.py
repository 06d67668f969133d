"""The repositories, the agents and the changes of the chaos run."""

import itertools
import sys
from pathlib import Path

from tests.support.repos import git, make_repo
from tests.support.zqk import acting, add_change

MAX_ATTEMPTS = 3
_REPOSITORIES = 4
# Each kind of change, and the agent that applies it. Only the hopeless ones fail.
KINDS = {
    "plain": "steady",
    "mends": "steady",
    "waits": "busy",
    "moves": "signed-out",
    "hopeless": "steady",
    "rival": "steady",
}
# Only one file may hold a claim. So rivals pass alone, and break together.
GATE = "! grep -rn broken work && test $(grep -rl claimed work | wc -l) -le 1"


def prepare(zqk, notes, chance, count):
    """Each change's repository, by its name, in the order to start them."""
    notes.mkdir()
    for agent in set(KINDS.values()):
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("agent.py")), str(notes), agent]
        zqk.add_agent(agent, command=command, provider="local", protocol="text")
    settings = f'max_concurrent_runs = 64\n[[gates]]\nname = "tests"\ncommand = "{GATE}"\n'
    files = {"zqk.toml": settings, "work/README": "One file a change.\n"}
    repos = [make_repo(zqk.folder / f"repo-{number}", files) for number in range(_REPOSITORIES)]
    kinds = [*KINDS, "rival", *chance.choices(list(KINDS), weights=[12, 3, 2, 2, 1, 1], k=count)][:count]
    chance.shuffle(kinds)
    places = [
        (kind, repos[0] if kind == "rival" else repo) for kind, repo in zip(kinds, itertools.cycle(repos))
    ]
    return {_add(repo, kind, number): repo for number, (kind, repo) in enumerate(places)}


def base_of(name, repo):
    """Rivals start from the first commit, so that none sees another before the queue puts them together."""
    return git(repo, "rev-list", "--max-parents=0", "main") if name.startswith("rival") else "HEAD"


def _add(repo, kind, number):
    agents = {"apply": KINDS[kind], "verify": "steady"}
    fallbacks = ["steady"] if kind == "moves" else []
    return add_change(
        repo, f"{kind}-{number}", stepAgents=agents, **acting(*fallbacks, attempts=MAX_ATTEMPTS)
    )
