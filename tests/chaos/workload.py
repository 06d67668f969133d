"""The repositories, the agents and the changes of the chaos run."""

import itertools
import sys
from pathlib import Path

from tests.chaos.agent import CANARY, PAID_AGENT, TURN_USD
from tests.support.repos import commit, git, make_repo
from tests.support.zqk import acting, add_change

MAX_ATTEMPTS = 3
_REPOSITORIES = 5
# Each kind of change, with the agent that applies it and how common it is.
KINDS = {
    "plain": ("steady", 10),
    "mends": ("steady", 3),
    "waits": ("busy", 2),
    "moves": ("signed-out", 2),
    "asks": ("steady", 2),
    "spends": (PAID_AGENT, 2),
    "issue": ("steady", 1),
    "hopeless": ("steady", 1),
    "rival": ("steady", 1),
}
# Even the shortest run has two rivals, and more paid work than its ceiling allows.
_FIRST_KINDS = [*KINDS, "rival", "spends", "spends"]
# Only one file may hold a claim. So rivals pass alone, and break together.
GATE = "! grep -rn broken work && test $(grep -rl claimed work | wc -l) -le 1"


def prepare(zqk, notes, chance, count, gitea):
    """Returns each change's repository, by its name and in the order to start them, and the forge."""
    notes.mkdir()
    (zqk.folder / "user" / CANARY).write_text("The sandbox hides this.\n")
    for agent in {agent for agent, _ in KINDS.values()}:
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("agent.py")), str(notes), agent]
        own = {} if agent == PAID_AGENT else {"provider": "local", "protocol": "text"}
        zqk.add_agent(agent, command=command, write=[str(notes)], **own)
    weights = [weight for _, weight in KINDS.values()]
    kinds = [*_FIRST_KINDS, *chance.choices(list(KINDS), weights, k=count)][:count]
    chance.shuffle(kinds)
    budget = f"[budget]\ndaily_usd = {ceiling_for(kinds.count('spends'))}\n"
    settings = f'max_concurrent_runs = 64\n{budget}[[gates]]\nname = "tests"\ncommand = "{GATE}"\n'
    files = {"zqk.toml": settings, "work/README": "One file a change.\n"}
    repos = [make_repo(zqk.folder / f"repo-{number}", files) for number in range(_REPOSITORIES)]
    # Paid changes have a repository to themselves, since a ceiling that is reached stops free agents too.
    *shared, paid, hosted = repos
    forge = gitea.new_project(hosted)
    table = forge.table(label=forge.LABEL, agent="steady", preset="overnight", every="2s", merge="approved")
    commit(hosted, {"zqk.toml": settings + table}, "Take issues")
    git(hosted, "push", "-q", "origin", "main")
    places = {"rival": shared[0], "spends": paid, "issue": hosted}
    changes = {}
    for number, (kind, repo) in enumerate(zip(kinds, itertools.cycle(shared))):
        repo = places.get(kind, repo)
        name = f"issue-{forge.open_issue('Chaos')}-chaos" if kind == "issue" else _add(repo, kind, number)
        changes[name] = repo
    return changes, forge


def ceiling_for(paid_changes):
    """A paid change takes two turns, so this covers about three quarters of them, and half a turn."""
    return (paid_changes * 3 // 2 + 0.5) * TURN_USD


def base_of(name, repo):
    """Rivals start from the first commit, so that none sees another before the queue puts them together."""
    return git(repo, "rev-list", "--max-parents=0", "main") if name.startswith("rival") else "HEAD"


def _add(repo, kind, number):
    agents = {"apply": KINDS[kind][0], "verify": PAID_AGENT if kind == "spends" else "steady"}
    fallbacks = ["steady"] if kind == "moves" else []
    return add_change(
        repo, f"{kind}-{number}", stepAgents=agents, **acting(*fallbacks, attempts=MAX_ATTEMPTS)
    )
