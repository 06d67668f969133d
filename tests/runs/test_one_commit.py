"""Whatever people do, what lands is what Files showed, it has passed, and nobody's commit is lost."""

import os
import random
import subprocess
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from supervision.engine.errors import Refused
from supervision.engine.patches import parse_patch
from supervision.models import Run
from supervision.runs import actions
from tests.support.repos import commit, commit_on, git, make_repo, write_files
from tests.support.shop import GATE
from tests.support.zqk import add_change

STEPS = 22
MORE_SEEDS = range(1, int(os.environ.get("ZQK_TEST_SEEDS", "3")))
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in MORE_SEEDS)]

LIST_CODE = "cksum *.txt | cksum"
# It notes each state of the code that it passes in the clean checkout.
CHECK = f"""! grep -Hn broken *.txt || exit 1
case $PWD in */checkouts/*) {LIST_CODE} >> "$ZQK_REPO/../passed" ;; esac
"""
# The agent adds a line to a file of its own, fixes what is broken, and keeps both sides of a conflict.
AGENT = """echo work >> "${CHANGE##*/}.txt"
for file in *.txt; do sed -i -e 's/broken/fixed/' -e '/^[<=>]\\{7\\}/d' "$file"; done
case $CHANGE in *[13579]) echo "$CHANGE" >> shared.txt ;; esac
tick; echo Done."""


def edits_in(patch):
    """Returns the lines that a patch adds to and removes from each file, wherever in the file they are."""
    return {
        file.path: sorted(
            (line.kind, line.text) for hunk in file.hunks for line in hunk.lines if line.kind != "context"
        )
        for file in parse_patch(patch)
    }


class People:
    def __init__(self, loop, repo, chance):
        self.loop = loop
        self.repo = repo
        self.chance = chance
        self.numbers = count(1)
        self.hand_files = defaultdict(set)
        self.hand_commits = defaultdict(set)
        self.unwanted_files = set()
        self.landed = 0

    def unmerged(self):
        return list(Run.objects.filter(disposition="").exclude(tree=""))

    def act(self, action, run, **arguments):
        with suppress(Refused):
            getattr(actions, action)(run_id=run.pk, actor="test", **arguments)
        self.loop.run_to_rest()

    def new_file(self, run):
        name = f"hand-{next(self.numbers)}.txt"
        self.hand_files[run.pk].add(name)
        return {name: self.chance.choice(["fine\n", "fine\n", "broken\n"])}

    def start(self, after=None):
        name = add_change(self.repo, f"change-{next(self.numbers)}")
        self.loop.run(self.repo, name, after=after)

    # Each of these is one thing that a person may do, given a run.

    def start_after(self, run):
        self.start(after=run)

    def commit_on_the_branch(self, run):
        self.hand_commits[run.pk].add(commit_on(self.repo, run.branch, self.new_file(run)))

    def take_over_and_edit(self, run):
        self.act("take_over", run)
        run.refresh_from_db()
        write_files(Path(run.worktree), self.new_file(run))
        if self.chance.random() < 0.5:
            self.hand_commits[run.pk].add(commit(Path(run.worktree), {}))
        self.act(self.chance.choice(["resume", "run_gates_only"]), run)

    def merge_main_by_hand(self, run):
        with TemporaryDirectory() as folder:
            git(self.repo, "worktree", "add", folder, run.branch)
            with suppress(AssertionError):  # They give up on a conflict.
                git(Path(folder), "merge", "--no-edit", "main")
            git(self.repo, "worktree", "remove", "--force", folder)
        self.loop("status", run.pk)

    def commit_on_main(self, _):
        name = f"main-{next(self.numbers)}.txt"
        write_files(self.repo, {name: "fine\n"})
        git(self.repo, "add", name)
        git(self.repo, "commit", "-m", name)

    def reset_main(self, run):
        self.commit_on_main(run)
        self.chance.choice([self.update, self.merge_main_by_hand, lambda _: self.start()])(run)
        self.unwanted_files.add(git(self.repo, "log", "-1", "--format=%s"))
        git(self.repo, "reset", "--hard", "HEAD^")

    def update(self, run):
        self.act("update_from_base", run)

    def retry(self, run):
        self.act("send_comments" if run.state == "completed" else "retry_run", run, note="Again.")

    def discard(self, run):
        self.act("discard", run)
        self.unwanted_files |= {f"{run.change.name}.txt", *self.hand_files[run.pk]}

    def merge(self, run):
        shown = {each.pk: self.loop("diff", each.pk).out for each in self.unmerged()}
        before = git(self.repo, "rev-parse", "main")
        self.act("merge_run", run)
        runs = Run.objects.filter(pk__in=shown, disposition="merged").order_by("pk")
        commits = git(self.repo, "rev-list", "--reverse", f"{before}..main").split()
        assert len(commits) == len(runs)
        for landed, made in zip(runs, commits, strict=True):
            # A run that landed just before this one may have made the very same edit.
            differing = git(self.repo, "diff", "--name-only", f"{made}^", landed.tip).splitlines()
            to_land = {path: edit for path, edit in edits_in(shown[landed.pk]).items() if path in differing}
            assert edits_in(git(self.repo, "show", "--format=", made) + "\n") == to_land
            assert self.hand_files[landed.pk] <= self.names_on(made)
            assert self.has_passed(made)
            self.landed += 1

    # These hold after every step.

    def names_on(self, revision):
        return set(git(self.repo, "ls-tree", "--name-only", revision).splitlines())

    def has_passed(self, revision):
        with TemporaryDirectory() as folder:
            script = f"git -C '{self.repo}' archive {revision} | tar x; {LIST_CODE}"
            code = subprocess.run(script, shell=True, cwd=folder, capture_output=True, text=True).stdout
        return code.strip() in (self.repo.parent / "passed").read_text().splitlines()

    def check(self):
        assert not self.unwanted_files & self.names_on("main")
        assert git(self.repo, "rev-list", "--merges", "main") == ""
        for run in self.unmerged():
            assert "Internal error" not in run.reason
            shown = edits_in(self.loop("diff", run.pk).out)
            assert self.hand_files[run.pk] <= set(shown)
            assert not self.unwanted_files & set(shown)
            assert self.hand_commits[run.pk] <= set(git(self.repo, "rev-list", run.branch).split())
            run.refresh_from_db()
            if run.verified:
                assert self.has_passed(run.tree)


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_actions_keep_one_commit(loop, tmp_path, seed):
    repo = make_repo(tmp_path / "shop", {"shared.txt": "first\n", "check.sh": CHECK, "zqk.toml": GATE})
    loop.actor(apply=AGENT)
    chance = random.Random(seed)
    people = People(loop, repo, chance)
    weights = {
        people.merge: 5,
        people.retry: 3,
        people.commit_on_the_branch: 2,
        people.take_over_and_edit: 2,
        people.update: 2,
        people.reset_main: 2,
        people.merge_main_by_hand: 1,
        people.commit_on_main: 1,
        people.start_after: 1,
        people.discard: 1,
    }

    for _ in range(STEPS):
        while len(people.unmerged()) < 2:
            people.start()
        [step] = chance.choices(list(weights), list(weights.values()))
        run = chance.choice(people.unmerged())
        print(step.__name__, run, run.status)
        step(run)
        people.check()

    assert people.landed
