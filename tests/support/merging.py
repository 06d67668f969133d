"""A project in which two changes can pass alone and break together, and ways to look at what landed."""

from supervision.models import GateResult, MergeEntry
from tests.support.repos import git, make_repo
from tests.support.shop import GATE
from tests.support.zqk import add_change

# Each file in uses/ must have a file of its name in lib/.
CHECK = """\
status=0
for user in uses/*; do
  [ -e "$user" ] || continue
  [ -e "lib/${user#uses/}" ] || { echo "check.sh:4: error: there is no lib/${user#uses/}"; status=1; }
done
exit $status
"""
FILES = {"check.sh": CHECK, "zqk.toml": GATE, "lib/tax": "tax\n", "lib/cart": "cart\n", "app.txt": "one\n"}
USE_TAX = "mkdir -p uses; echo tax > uses/tax"
DROP_TAX = "rm lib/tax"


def make_library(folder):
    return make_repo(folder, FILES)


def prepare(home, repo, name, *steps, **harness):
    """Writes a change with an agent of its own, which plays one step for each attempt."""
    actor = home.actor(name, apply=[f"{step}\ntick; echo 'Did {name}.'" for step in steps])
    add_change(repo, name, agent=name, proposal=f"# Do {name}\n", **harness)
    return actor


def complete(loop, repo, name, *steps, after=None, base="HEAD", **harness):
    """Runs a change to its end, and returns the run. With no step it adds a file of its own name."""
    prepare(loop, repo, name, *(steps or [f"echo {name} > {name}.txt"]), **harness)
    run = loop.start(repo, name, after=after, base=base)
    ran = loop.finish(run.pk)
    assert ran.code == 0, ran.err
    run.refresh_from_db()
    return run


def subjects(repo, branch="main"):
    """Lists what the branch has gained since the first commit, oldest first."""
    return git(repo, "log", "--reverse", "--first-parent", "--format=%s", branch).splitlines()[1:]


def files_on(repo, branch="main"):
    return set(git(repo, "ls-tree", "-r", "--name-only", branch).splitlines())


def added_to(repo, branch="main"):
    return files_on(repo, branch) - set(FILES)


def entry_of(run):
    return MergeEntry.objects.filter(run=run).last()


def full_gate_runs():
    return GateResult.objects.filter(kind="full").count()
