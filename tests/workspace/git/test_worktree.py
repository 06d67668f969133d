import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from supervision.engine.errors import Refused
from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.run_branch import BranchInUse, RunBranch
from supervision.workspace.git.worktree import Worktree, WorktreeGone, throwaway
from tests.support.repos import commit, commit_on, git, make_repo, write_files
from tests.support.worktrees import CHANGE_FILES, FILES, TASKS, discard, land, names_in, state_of, work

HOOKS = "pre-commit post-commit commit-msg post-checkout post-merge reference-transaction post-index-change"


def test_a_run_leaves_the_checkout_index_and_stash_alone(repo, start):
    write_files(repo, {"cart.py": "stashed\n"})
    git(repo, "stash")
    write_files(repo, {"cart.py": "staged\n", "src/a.py": "edited\n"})
    git(repo, "add", "cart.py")
    before = state_of(repo)
    run = start(repo)
    assert (run.path / "cart.py").read_text() == FILES["cart.py"]
    assert "src/a.py" in run.repository.uncommitted_paths()
    work(run, {"cart.py": "fixed\n"})
    run.restore(run.branch.kept("copied"))
    discard(run)
    assert state_of(repo) == before
    assert git(repo, "for-each-ref", "--format=%(refname)").split() == ["refs/heads/main", "refs/stash"]


def test_hooks_never_run_and_nothing_is_signed(repo, start, tmp_path):
    for name in HOOKS.split():
        hook = repo / ".git/hooks" / name
        hook.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\nexit 1\n")
        hook.chmod(0o755)
    git(repo, "config", "commit.gpgsign", "true")
    git(repo, "config", "gpg.program", str(hook))
    run = start(repo)
    tip = work(run, {"cart.py": "fixed\n"})
    assert git(repo, "rev-parse", "zqk/fix") == tip
    discard(run)
    assert not (tmp_path / "ran").exists()


def test_commits_are_the_users_where_git_knows_them(repo, run):
    assert git(repo, "log", "-1", "--format=%an", work(run, {"a": "1"})) == "ZQK"
    git(repo, "config", "user.name", "Développeur")
    git(repo, "config", "user.email", "dev@example.com")
    assert git(repo, "log", "-1", "--format=%an", work(run, {"a": "2"})) == "Développeur"


def test_git_variables_of_the_shell_are_not_followed(repo, start, monkeypatch):
    before = state_of(repo)
    with monkeypatch.context() as shell:
        shell.setenv("GIT_INDEX_FILE", str(repo / ".git/index"))
        shell.setenv("GIT_DIR", str(repo / ".git"))
        assert work(start(repo), {"cart.py": "fixed\n"})
    assert state_of(repo) == before


def test_autocrlf_makes_no_changes_of_its_own(repo, start):
    git(repo, "config", "core.autocrlf", "true")
    git(repo, "config", "core.safecrlf", "true")
    run = start(repo)
    assert (run.path / "cart.py").read_bytes() == b"total = 0\r\n"
    tip = work(run, {"new.py": "plain\n"})
    assert {change.path for change in run.changed_files("main", tip)} == {"new.py", *CHANGE_FILES}
    land(run, "main")
    assert git(repo, "status", "--porcelain") == ""


def test_copies_and_caches_are_never_committed(repo, run):
    assert (run.path / ".env").read_text() == "KEY=secret\n"
    write_files(run.path, {".gitignore": "", "src/__pycache__/a.pyc": "x"})
    git(run.path, "add", "-A")
    git(run.path, "commit", "-m", "The agent's own")
    tip = work(run, {"cart.py": "fixed\n"})
    assert names_in(repo, tip) == {*FILES, *CHANGE_FILES}
    assert git(repo, "log", "--oneline", tip, "--", ".env") == ""


def test_an_agent_that_resets_and_detaches_loses_no_commit(repo, run):
    first = work(run, {"cart.py": "fixed\n"})
    git(run.path, "reset", "--soft", "HEAD^")
    git(run.path, "checkout", "--detach")
    assert git(repo, "rev-parse", work(run, {"b": "b"}) + "^") == first
    assert git(run.path, "status", "--porcelain", "--branch") == "## zqk/fix"


def test_a_change_that_git_ignores_is_still_the_runs_work(repo, start):
    write_files(repo, {".git/info/exclude": "openspec/\n"})
    assert TASKS in names_in(repo, start(repo).snapshot())


def test_what_setup_writes_is_not_the_runs_work(run):
    before = run.snapshot()
    write_files(run.path, {"vendor/lib.py": "x", "src/made [1].py": "x", "cart.py": "rewritten"})
    run.finish_setup(before, "recipe")
    assert (run.snapshot(), run.setup_recipe()) == (before, "recipe")
    assert (run.path / "vendor/lib.py").exists()


def test_snapshots_see_every_kind_of_edit_and_restore_undoes_them(repo, run):
    first = run.snapshot()
    write_files(run.path, {"cart.py": "total = 1\n", "line\nbreak": "x", "run.log": "ignored"})
    shutil.rmtree(run.path / "src")
    (run.path / "src").symlink_to("elsewhere")
    (run.path / "notes é.txt").chmod(0o755)
    make_repo(run.path / "inner", {"b.py": "b"})
    changed = {change.path for change in run.changed_files(first, run.snapshot())}
    assert changed == {"cart.py", "line\nbreak", "src", "src/a.py", "notes é.txt", "inner/b.py"}
    run.restore(first)
    assert run.snapshot() == first
    assert (run.path / "src/a.py").exists() and (run.path / "run.log").exists()


def test_edits_of_one_size_within_a_second_are_each_seen(repo, run):
    for number in range(5):
        write_files(run.path, {"cart.py": f"total = {number}\n"})
        assert git(repo, "show", f"{run.snapshot()}:cart.py") == f"total = {number}"


def test_restoring_paths_leaves_other_edits(run):
    first = run.snapshot()
    write_files(run.path, {"src/a.py": "x", "src/new.py": "x", "cart.py": "kept"})
    assert [change.path for change in run.changed_files(first, run.restore_paths(first, ["src"]))] == [
        "cart.py"
    ]


def test_submodules_are_filled_from_the_checkout(repo, start, tmp_path):
    library = make_repo(tmp_path / "library", {"lib.py": "lib\n"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "vendor/lib")
    git(repo, "commit", "-m", "Add a submodule")
    shutil.rmtree(library)
    run = start(repo)
    assert (run.path / "vendor/lib/lib.py").read_text() == "lib\n"
    tip = work(run, {"cart.py": "fixed\n"})
    assert {change.path for change in run.changed_files("main", tip)} == {"cart.py", *CHANGE_FILES}
    land(run, "main")
    run.remove()
    assert not run.path.exists() and git(repo, "status", "--porcelain") == ""


@pytest.mark.parametrize("bare", [False, True])
def test_the_checkout_may_be_a_linked_worktree(repo, start, tmp_path, bare):
    if bare:
        git(repo, "clone", "--bare", ".", str(tmp_path / "bare.git"))
        repo = tmp_path / "bare.git"
    git(repo, "worktree", "add", "-b", "topic", str(tmp_path / "linked"))
    run = start(tmp_path / "linked")
    work(run, {"cart.py": "fixed\n"})
    land(run, run.repository.current_branch())
    assert (tmp_path / "linked/cart.py").read_text() == "fixed\n"
    assert git(tmp_path / "linked", "status", "--porcelain") == ""


def test_a_sparse_checkout_gives_a_whole_worktree_and_stays_sparse(repo, start):
    git(repo, "sparse-checkout", "set", "openspec")
    run = start(repo)
    assert (run.path / "src/a.py").exists()
    work(run, {"src/a.py": "fixed\n"})
    land(run, "main")
    assert not (repo / "src").exists() and git(repo, "status", "--porcelain") == ""


def test_a_run_starts_from_a_detached_head(repo, start):
    git(repo, "checkout", "--detach")
    run = start(repo)
    assert run.repository.branch_of("HEAD") is None
    assert git(repo, "rev-parse", work(run, {"a": "a"}) + "^") == git(repo, "rev-parse", "HEAD")


def test_a_deleted_worktree_is_named_and_comes_back(run):
    write_files(run.path, {"cart.py": "half done\n"})
    tree = run.snapshot()
    run.branch.keep_tree(tree, "apply-1")
    shutil.rmtree(run.path)
    git(run.repository.root, "gc", "--prune=now")
    with pytest.raises(WorktreeGone, match="was deleted"):
        run.snapshot()
    assert run.create("HEAD", tree=tree) == tree
    run.copy([".env"])
    assert (run.path / ".env").exists()


def test_a_moved_repository_is_named_and_works_from_its_new_place(repo, run, tmp_path):
    repo.rename(tmp_path / "moved")
    with pytest.raises(Refused, match="moved or deleted"):
        run.snapshot()
    moved = open_repository(tmp_path / "moved")
    again = Worktree(moved, run.path, replace(run.branch, repository=moved))
    again.create("HEAD")
    assert work(again, {"a": "a"}) == git(run.path, "rev-parse", "HEAD")


def test_a_throwaway_is_clean_and_leaves_nothing(repo, tmp_path):
    repository = open_repository(repo)
    with throwaway(repository, tmp_path / "measure", "main") as worktree:
        assert names_in(repo, worktree.snapshot()) == set(FILES)
    assert not worktree.path.exists() and repository.worktree_records() == {}


@pytest.mark.slow
@pytest.mark.exhaustive
def test_fifty_runs_at_once(repo, start):
    def whole_run(number):
        run = start(repo, f"run-{number}")
        tip = work(run, {f"{number}.txt": "x"})
        discard(run) if number % 2 else run.remove()
        return tip

    with ThreadPoolExecutor(50) as pool:
        tips = list(pool.map(whole_run, range(50)))
    assert all(f"{number}.txt" in names_in(repo, tip) for number, tip in enumerate(tips))
    repository = open_repository(repo)
    assert (len(repository.branches()), repository.worktree_records()) == (26, {})


def test_someone_elses_branch_is_never_taken(repo, tmp_path):
    repository = open_repository(repo)
    with pytest.raises(Refused, match="not this run's"):
        Worktree(repository, tmp_path / "new", RunBranch(repository, "main", "a1")).create("HEAD")


def test_a_folder_that_an_unknown_run_left_is_moved_aside_whole(repo, run):
    write_files(run.path, {"mine.txt": "mine"})
    later = Worktree(run.repository, run.path, RunBranch(run.repository, "zqk/other", "b2"))

    assert "mine.txt" not in names_in(repo, later.create("HEAD"))
    assert [file.read_text() for file in run.path.parent.glob("*/mine.txt")] == ["mine"]


def test_ordinary_git_commands_in_the_folder_leave_the_repository_as_it_was(repo, start):
    write_files(repo, {"cart.py": "stashed\n"})
    git(repo, "stash")
    git(repo, "tag", "v1")
    git(repo, "branch", "topic")
    git(repo, "remote", "add", "origin", str(repo))
    run = start(repo)
    before = {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}

    assert git(run.path, "describe", "--tags") == "v1"
    assert git(run.path, "stash", "list") == ""
    commit(run.path, {"cart.py": "theirs\n"})
    script = """git stash -u; git stash pop; git tag -f v1; git tag v2; git branch -f main
        git branch -D topic
        git config core.hooksPath .husky; touch "$(git rev-parse --git-common-dir)/hooks/pre-commit"
        git push origin HEAD:pushed; git reflog expire --all --expire=now; git gc --prune=now"""
    subprocess.run(["sh", "-c", script], cwd=run.path, capture_output=True, check=True)

    assert {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()} == before


def test_the_private_git_knows_the_user_and_zqk_obeys_none_of_its_settings(repo, start, tmp_path):
    git(repo, "config", "user.name", 'A "quoted" \\ name')
    run = start(repo)
    assert git(run.path, "config", "--local", "user.name") == 'A "quoted" \\ name'
    git(run.path, "config", "filter.spy.clean", f"touch '{tmp_path}/ran'; cat")

    work(run, {".gitattributes": "* filter=spy\n", "cart.py": "fixed\n"})

    assert not (tmp_path / "ran").exists()


def test_an_agents_commit_is_only_an_edit_of_the_files(repo, run):
    base = run.head
    commit(run.path, {"cart.py": "fixed\n"})
    run.forget_private_commits()

    tip = work(run, {})

    assert git(repo, "rev-parse", f"{tip}^") == base
    assert git(repo, "show", f"{tip}:cart.py") == "fixed"


def test_a_persons_rebase_in_the_folder_outlives_it(repo, run):
    work(run, {"cart.py": "fixed\n"})
    git(repo, "commit", "--allow-empty", "-m", "Later")
    run.create("HEAD")
    git(run.path, "rebase", "main")
    rebased = commit(run.path, {"mine.py": "mine\n"})

    run.adopt_private_commits()
    run.remove()

    assert git(repo, "rev-parse", "zqk/fix") == rebased


def test_commits_made_both_in_the_folder_and_on_the_branch_are_all_kept(repo, run):
    work(run, {"cart.py": "fixed\n"})
    in_folder = commit(run.path, {"one.py": "1\n"})
    on_branch = commit_on(repo, "zqk/fix", {"two.py": "2\n"})

    run.adopt_private_commits()
    run.follow_branch()

    assert all(run.repository.is_ancestor(each, "zqk/fix") for each in (in_folder, on_branch))
    assert {"one.py", "two.py"} <= names_in(repo, run.snapshot())


def test_a_commit_on_the_branch_wins_over_uncommitted_edits_of_the_same_lines(repo, run):
    write_files(run.path, {"cart.py": "the agent's\n", "other.py": "kept\n"})
    theirs = commit_on(repo, "zqk/fix", {"cart.py": "a person's\n"})

    assert work(run, {}) != theirs == git(repo, "rev-parse", "zqk/fix")
    assert run.follow_branch() == ("cart.py",)

    assert [(run.path / name).read_text() for name in ("cart.py", "other.py")] == ["a person's\n", "kept\n"]


def test_a_checkout_of_the_branch_moves_with_it_unless_its_edits_are_in_the_way(repo, run):
    git(repo, "checkout", "zqk/fix")
    work(run, {"cart.py": "fixed\n"})
    assert ((repo / "cart.py").read_text(), git(repo, "status", "--porcelain")) == ("fixed\n", "")

    write_files(repo, {"cart.py": "trying something\n"})
    with pytest.raises(BranchInUse, match=r"cart\.py"):
        work(run, {"cart.py": "fixed again\n"})
    assert (repo / "cart.py").read_text() == "trying something\n"


def test_an_ignored_file_is_work_once_it_is_added_by_force_but_a_copy_never_is(repo, run):
    write_files(run.path, {"needed.log": "x", "other.log": "x"})
    git(run.path, "add", "-f", "needed.log", ".env")
    run.include_forced_files()
    write_files(run.path, {".gitignore": FILES[".gitignore"] + "more\n"})

    assert names_in(repo, run.snapshot()) == {*FILES, *CHANGE_FILES, "needed.log"}
    assert run.ignored_files() == ["other.log"]


@pytest.mark.parametrize("mark", ["pyvenv.cfg", "CACHEDIR.TAG", "conda-meta/history"])
def test_a_tools_folder_is_left_out_whatever_its_name(repo, run, mark):
    before = run.snapshot()
    write_files(run.path, {f"my env/{mark}": "x", "my env/lib/big.py": "x"})

    assert (run.snapshot(), run.ignored_files()) == (before, [])
