import shutil

import pytest

from supervision.engine.errors import Refused
from supervision.workspace.git.checkout import WouldOverwrite
from supervision.workspace.git.landed import is_merged
from supervision.workspace.git.merge import TargetMoved, move_target
from supervision.workspace.git.plans import result_on
from supervision.workspace.git.trees import make_commit
from tests.support.repos import commit, git, write_files
from tests.support.worktrees import CHANGE, CHANGE_FILES, TASKS, state_of, work

ARCHIVED = "openspec/changes/archive/fix"
DONE = "- [x] 1 Fix\n"


@pytest.fixture
def done(run):
    work(run, {"cart.py": "fixed\n", TASKS: DONE, "lib/new.py": "new\n"})
    return run


def merge(run, **options):
    """Moves main to a commit of the run's work, with its plan, and returns that commit."""
    repository = run.repository
    old = repository.tip("main")
    start = {"base": run.branch.kept("base"), "start_tree": run.branch.kept("copied")}
    result = result_on(repository.git, old, work=run.branch.ref, keep_plans=True, **start)
    new = make_commit(repository.git, result.tree, [old], "Land")
    options = {"old": old, "new": new, "copied": run.branch.copied_files(), "reflog": "merge"} | options
    move_target(repository, "main", **options)
    return new


def archive(run):
    (run.path / ARCHIVED).parent.mkdir()
    (run.path / CHANGE).rename(run.path / ARCHIVED)
    work(run, {})


def status(repo):
    return git(repo, "status", "--porcelain", "--untracked-files=all").splitlines()


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("change", ["untracked", "staged", "committed"])
def test_the_changes_own_files_give_way_to_the_runs(repo, done, change, archived):
    if archived:
        archive(done)
    if change != "untracked":
        git(repo, "add", "openspec")
    if change == "committed":
        git(repo, "commit", "-m", "Plan the fix")
    done.remove()
    tip = merge(done)
    assert (git(repo, "rev-parse", "HEAD"), status(repo)) == (tip, [])
    assert (repo / (ARCHIVED if archived else CHANGE) / "tasks.md").read_text() == DONE
    assert (repo / CHANGE).exists() != archived


def test_unrelated_work_stays_as_it_was(repo, done):
    git(repo, "commit", "--allow-empty", "-m", "Later")
    write_files(repo, {"src/a.py": "staged\n", "added.py": "added\n"})
    git(repo, "add", "src", "added.py")
    git(repo, "rm", "--cached", "notes é.txt")
    write_files(repo, {"src/a.py": "edited again\n", "lib/mine.py": "mine\n"})
    before = [line for line in status(repo) if "openspec" not in line]
    merge(done)
    assert status(repo) == before
    assert (git(repo, "show", ":src/a.py"), (repo / "src/a.py").read_text()) == ("staged", "edited again\n")


@pytest.mark.parametrize("path", ["cart.py", TASKS, "lib/new.py", "lib", "lib/new.py/inner.log"])
def test_someones_work_is_named_and_not_overwritten(repo, done, path):
    write_files(repo, {path: "mine\n", "src/a.py": "unrelated\n"})
    before = state_of(repo)
    with pytest.raises(WouldOverwrite, match=f": {path}\\. Nothing"):
        merge(done)
    assert state_of(repo) == before


@pytest.mark.parametrize("hiding", ["--assume-unchanged", "--skip-worktree", "only staged", "ignored"])
def test_work_that_is_hard_to_see_is_not_overwritten(repo, done, hiding):
    write_files(repo, {"lib/new.py" if hiding == "ignored" else "cart.py": "mine\n"})
    if hiding == "ignored":
        write_files(repo, {".git/info/exclude": "lib\n"})
    elif hiding == "only staged":
        git(repo, "add", "cart.py")
        write_files(repo, {"cart.py": "total = 0\n"})
    else:
        git(repo, "update-index", hiding, "cart.py")
    with pytest.raises(WouldOverwrite):
        merge(done)


def test_a_later_edit_to_an_archived_change_is_left_where_it_is(repo, done):
    archive(done)
    write_files(repo, {TASKS: "a new idea\n"})
    merge(done)
    assert (status(repo), (repo / TASKS).read_text()) == ([f"?? {TASKS}"], "a new idea\n")


def test_an_uncommitted_file_that_the_run_dropped_is_kept(repo, run):
    (run.path / TASKS).unlink()
    work(run, {"cart.py": "fixed\n"})
    merge(run)
    assert (repo / TASKS).read_text() == CHANGE_FILES[TASKS]


def test_files_and_folders_may_swap_places(repo, run):
    shutil.rmtree(run.path / "src")
    (run.path / "cart.py").unlink()
    work(run, {"src": "a file\n", "cart.py/a": "in a folder\n"})
    merge(run)
    assert (status(repo), (repo / "src").read_text()) == ([], "a file\n")


def test_a_target_that_has_moved_since_the_test_is_left_with_its_checkout(repo, done):
    tested = git(repo, "rev-parse", "main")
    git(repo, "commit", "--allow-empty", "-m", "Later")
    before = state_of(repo)
    with pytest.raises(TargetMoved):
        merge(done, old=tested)
    assert state_of(repo) == before


def test_nobody_can_move_the_target_while_its_checkout_is_updated(repo, done):
    def commit_meanwhile():
        with pytest.raises(AssertionError, match="lock"):
            git(repo, "commit", "--allow-empty", "-m", "Meanwhile")

    assert merge(done, confirm=commit_meanwhile) == git(repo, "rev-parse", "main")


def test_a_branch_that_is_not_checked_out_is_merged_without_the_checkout(repo, done):
    git(repo, "switch", "-c", "topic")
    before = state_of(repo)
    merge(done)
    assert (git(repo, "show", "main:cart.py"), state_of(repo)) == ("fixed", before)


def test_the_checkout_that_holds_the_branch_is_the_one_updated(repo, done, tmp_path):
    git(repo, "switch", "-c", "topic")
    git(repo, "worktree", "add", str(tmp_path / "other"), "main")
    merge(done)
    assert ((tmp_path / "other/cart.py").read_text(), status(tmp_path / "other")) == ("fixed\n", [])


def test_a_rebase_under_way_is_not_disturbed(repo, done):
    commit(repo, {"b": "b"})
    git(repo, "-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD^")
    with pytest.raises(Refused, match="rebase is under way"):
        merge(done)


def test_the_users_index_lock_is_named_and_left(repo, done):
    (repo / ".git/index.lock").touch()
    with pytest.raises(Refused, match=r"index\.lock"):
        merge(done)
    assert (repo / ".git/index.lock").exists()


@pytest.mark.parametrize(
    "command", [("merge", "zqk/fix"), ("merge", "--squash", "zqk/fix"), ("cherry-pick", "main..zqk/fix")]
)
def test_a_merge_made_elsewhere_is_seen_even_after_later_edits(repo, done, command):
    tip = work(done, {"second.py": "2\n"})
    shutil.rmtree(repo / "openspec")
    commit(repo, {"src/a.py": "moved on\n"})
    assert not is_merged(done.repository, "zqk/fix", "main")
    git(repo, *command)
    commit(repo, {})
    assert is_merged(done.repository, "zqk/fix", "main")
    commit(repo, {"cart.py": "rewritten since\n"})
    done.branch.delete()
    assert is_merged(done.repository, tip, "main")


def test_part_of_the_work_is_not_a_merge(repo, done):
    first = git(repo, "rev-parse", "zqk/fix")
    work(done, {"cart.py": "better\n"})
    shutil.rmtree(repo / "openspec")
    git(repo, "cherry-pick", "-x", first)
    assert not is_merged(done.repository, "zqk/fix", "main")


def test_a_branch_with_no_work_is_not_merged(run):
    assert not is_merged(run.repository, "zqk/fix", "main", base=run.repository.resolve())


def test_discarding_leaves_no_branch_or_ref(repo, done):
    done.branch.delete()
    done.branch.delete()
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_a_branch_that_someone_has_checked_out_is_not_discarded(repo, done, tmp_path):
    done.remove()
    git(repo, "worktree", "add", str(tmp_path / "review"), "zqk/fix")
    with pytest.raises(Refused, match="zqk/fix"):
        done.branch.delete()
    assert done.repository.tip("zqk/fix")
