"""The merge queue with real processes: a worker that takes it from the API, and `kill -9` at each step."""

import shutil
import signal

import httpx
import pytest

from tests.support.merging import added_to, make_library, prepare, subjects
from tests.support.repos import git, write_files
from tests.support.zqk import wait_for

# This stands in for git. It notes each call, and kills its caller at the one that the file `kill-at` numbers.
SHIM = """#!/bin/sh
echo "$*" | sed 's/^\\(-c [^ ]* \\)*//' | head -n 1 >> {folder}/calls
[ "$(wc -l < {folder}/calls)" -eq "$(cat {folder}/kill-at)" ] && kill -9 $PPID
exec {git} "$@"
"""
LANDING_CALLS = ("update-ref -m merge", "read-tree -m -u", "checkout-index", "branch --delete")


@pytest.fixture
def repo(tmp_path):
    return make_library(tmp_path.resolve() / "library")


def move_the_target(repo):
    write_files(repo, {"app.txt": "two\n"})
    git(repo, "commit", "-m", "By hand", "app.txt")


class Crashes:
    """Runs `zqk merge 1` again and again from the same start, killing it at a chosen call of git."""

    def __init__(self, zqk, repo, folder):
        self._zqk = zqk
        self._folder = folder
        self._saved = {each: folder / f"saved-{each.name}" for each in (zqk.home, repo)}
        write_files(folder, {"bin/git": SHIM.format(folder=folder, git=shutil.which("git"))})
        (folder / "bin/git").chmod(0o755)
        for original, copy in self._saved.items():
            shutil.copytree(original, copy, symlinks=True)

    def calls(self):
        assert self.merge(kill_at=0).code == 0
        return (self._folder / "calls").read_text().splitlines()

    def merge(self, kill_at):
        for original, copy in self._saved.items():
            shutil.rmtree(original)
            shutil.copytree(copy, original, symlinks=True)
        write_files(self._folder, {"calls": "", "kill-at": str(kill_at)})
        return self._zqk("merge", 1, env={"PATH": f"{self._folder}/bin:{self._zqk.env['PATH']}"})


@pytest.fixture
def crashes(zqk, repo, tmp_path):
    prepare(zqk, repo, "one", "echo one > one.txt; echo new > lib/cart")
    assert zqk.run(repo, "one").code == 0
    move_the_target(repo)
    write_files(repo, {"lib/tax": "uncommitted\n", "openspec/changes/one/notes.md": "mine\n"})
    return Crashes(zqk, repo, tmp_path / "crashes")


def numbers_of(calls, *starts):
    return [number for number, call in enumerate(calls, 1) if call.startswith(starts)]


@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.parametrize(
    "steps",
    [
        pytest.param("writing", marks=pytest.mark.slow),
        pytest.param("all", marks=[pytest.mark.exhaustive, pytest.mark.timeout(3600)]),
    ],
)
def test_a_kill_at_any_step_loses_nothing_and_lands_once(zqk, repo, crashes, steps):
    calls = crashes.calls()
    numbers = numbers_of(calls, "")
    if steps == "writing":
        [files_move] = numbers_of(calls, "read-tree -m -u")
        numbers = [*numbers_of(calls, *LANDING_CALLS), files_move + 1]
        assert len(numbers) > len(LANDING_CALLS)

    for number in numbers:
        step = f"killed at call {number}: git {calls[number - 1]}"
        assert crashes.merge(kill_at=number).code == -signal.SIGKILL, step

        again = zqk("merge", 1)

        assert again.code == 0 or "(merged)" in again.err, (step, again)
        assert (subjects(repo), added_to(repo)) == (["By hand", "Do one"], {"one.txt"}), step
        assert git(repo, "status", "--porcelain").splitlines() == ["M lib/tax", "?? openspec/"], step
        assert (repo / "lib/tax").read_text() == "uncommitted\n", step
        plans = [str(path.relative_to(repo)) for path in repo.glob("openspec/**/*.md")]
        assert len(plans) == 3 and all("/archive/" in path for path in plans), step
        assert not list(repo.glob(".git/**/*.lock")), step


@pytest.mark.slow
@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.exhaustive
def test_a_half_made_landing_is_taken_back_if_the_target_moves_and_it_can_no_longer_land(zqk, repo, crashes):
    [files_move] = numbers_of(crashes.calls(), "read-tree -m -u")
    crashes.merge(kill_at=files_move)
    wait_for(lambda: (repo / "one.txt").exists() and not list(repo.glob(".git/**/*.lock")))
    assert "can't be stopped" in zqk("discard", 1).err
    assert "is landing now" in zqk.run(repo, "one").err
    write_files(repo, {"check.sh": "! test -e one.txt\n"})
    git(repo, "commit", "-m", "Forbid it", "check.sh")

    assert zqk("merge", 1).code == 3

    assert git(repo, "status", "--porcelain").splitlines() == ["M lib/tax", "?? openspec/"]


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_worker_lands_what_the_api_has_queued(zqk, repo):
    prepare(zqk, repo, "one", "echo one > one.txt")
    assert zqk.run(repo, "one").code == 0
    move_the_target(repo)
    with zqk.serving() as served, httpx.Client(base_url=served.url, trust_env=False, timeout=60) as client:
        assert zqk("users", "add", "nightly", "--role", "operator").code == 0
        client.headers["Authorization"] = f"Bearer {zqk('users', 'token', 'nightly').out.strip()}"

        answer = client.post("/api/v1/runs/1/merge")

        assert (answer.status_code, answer.json()["merge"]["place"]) == (202, 1)
        wait_for(lambda: client.get("/api/v1/runs/1").json()["disposition"] == "merged")
    assert subjects(repo) == ["By hand", "Do one"]
