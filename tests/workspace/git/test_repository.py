import pytest

from supervision.engine.errors import Refused
from supervision.engine.patches import parse_patch, was_cut
from supervision.workspace.git.diffs import diff
from supervision.workspace.git.repository import open_repository
from tests.support.repos import commit, git


@pytest.mark.parametrize(
    ("command", "cause"),
    [((), "not a git repository"), (("init",), "no commit"), (("init", "--bare"), "bare")],
)
def test_a_folder_that_cannot_be_run_is_refused(tmp_path, command, cause):
    if command:
        git(tmp_path, *command)
    with pytest.raises(Refused, match=cause):
        open_repository(tmp_path)


def test_any_folder_inside_opens_the_repository(repo):
    assert open_repository(repo / "src").root == repo


@pytest.mark.parametrize(
    ("existing", "change", "expected"),
    [
        ("other", "fix", "zqk/fix"),
        ("zqk/Fix", "fix", "zqk/fix-2"),
        ("zqk/fix/old", "fix", "zqk/fix-2"),
        ("zqk", "fix", "zqk-fix"),
        ("other", "../é x~.lock", "zqk/é-x--lock"),
    ],
)
def test_a_runs_branch_is_free_and_valid(repo, existing, change, expected):
    git(repo, "branch", existing)
    assert open_repository(repo).unique_branches([change]) == [expected]
    git(repo, "branch", expected)


@pytest.mark.parametrize("ref", ["nowhere", "--all", "", "main\0"])
def test_an_unknown_base_is_refused(repo, ref):
    with pytest.raises(Refused, match="not a branch, tag or commit"):
        open_repository(repo).resolve(ref)


def test_the_main_branch_is_not_just_the_one_checked_out(repo):
    git(repo, "switch", "-c", "topic")
    assert open_repository(repo).main_branch() == "main"
    with pytest.raises(Refused, match="main_branch"):
        open_repository(repo).main_branch("trunk")


def test_a_diff_is_read_back_whatever_the_names_and_the_configuration(repo):
    git(repo, "config", "diff.noprefix", "true")
    old = commit(repo, {})
    git(repo, "mv", "notes é.txt", 'a b "c')
    new = commit(repo, {"cart.py": "total = 0\n@@ -1 +1 @@\n", "x b/y\t.bin": "\0"})
    files = parse_patch(diff(open_repository(repo), old, new))
    assert [(file.path, file.status, file.added, file.binary) for file in files] == [
        ('a b "c', "renamed", 0, False),
        ("cart.py", "modified", 1, False),
        ("x b/y\t.bin", "added", 0, True),
    ]
    assert [(line.old_number, line.new_number) for line in files[1].hunks[0].lines] == [(1, 1), (None, 2)]


def test_a_long_diff_is_cut_and_says_so(repo):
    old, new = commit(repo, {}), commit(repo, {"big.txt": "line\n" * 50_000})
    text = diff(open_repository(repo), old, new, limit=1000)
    assert was_cut(text) and len(text) < 1200
    assert parse_patch(text)[0].path == "big.txt"
