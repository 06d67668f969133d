"""What lands, and what it costs."""

import pytest

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.runs import actions
from tests.support.merging import added_to, complete, entry_of, files_on, full_gate_runs, prepare, subjects
from tests.support.repos import commit, git, write_files
from tests.support.shop import GATE


@pytest.mark.slow
def test_a_change_whose_target_has_not_moved_lands_at_once_with_no_gate_run(loop, repo):
    run = complete(loop, repo, "one")
    before = full_gate_runs()

    merged = actions.merge_run(run_id=run.pk, actor="test")

    assert (merged.disposition, full_gate_runs()) == ("merged", before)
    message = "Do one\n\nDid one.\n\nChange: one\nAgent: one\nProof: nothing-broke"
    assert git(repo, "log", "-1", "--format=%B") == message
    assert (subjects(repo), added_to(repo)) == (["Do one"], {"one.txt"})
    assert (repo / "one.txt").read_text() == "one\n"
    assert loop.finish().json["merge"]["commit"] == git(repo, "rev-parse", "main")
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


@pytest.mark.slow
def test_a_target_that_has_moved_costs_one_more_gate_run(loop, repo):
    run = complete(loop, repo, "one")
    moved = commit(repo, {"app.txt": "two\n"}, "By hand")
    before = full_gate_runs()

    assert actions.merge_run(run_id=run.pk, actor="test").disposition == ""
    assert loop.result().json["merge"]["place"] == 1
    entry = loop.finish().json["merge"]

    assert (entry["state"], entry["tested_against"], entry["place"]) == ("landed", moved, None)
    assert (subjects(repo), full_gate_runs()) == (["By hand", "Do one"], before + 1)


@pytest.mark.slow
def test_changes_land_as_one_commit_each_in_the_order_given(loop, repo):
    for name in ("one", "two", "three"):
        complete(loop, repo, name)
    git(repo, "tag", "mine")
    write_files(repo, {"app.txt": "stashed\n"})
    git(repo, "stash")
    config = (repo / ".git/config").read_bytes()

    ran = loop("merge", 3, 1, 2, "--json")

    assert (ran.code, [each["run"] for each in ran.lines]) == (0, [3, 1, 2]), ran.err
    assert subjects(repo) == ["Do three", "Do one", "Do two"]
    assert git(repo, "rev-list", "--count", "main") == "4"
    assert added_to(repo) == {"one.txt", "two.txt", "three.txt"}
    refs = git(repo, "for-each-ref", "--format=%(refname)").split()
    assert refs == ["refs/heads/main", "refs/stash", "refs/tags/mine"]
    assert (repo / ".git/config").read_bytes() == config


@pytest.mark.parametrize("strategy", ["squash", "merge"])
@pytest.mark.slow
def test_a_commit_that_was_taken_off_the_target_does_not_come_back(loop, repo, strategy):
    commit(repo, {"zqk.toml": f'{GATE}[merge]\nstrategy = "{strategy}"\n'})
    dropped = commit(repo, {"secret.txt": "oops\n"})
    complete(loop, repo, "one")
    git(repo, "reset", "--hard", "HEAD^")

    assert loop("merge", 1).code == 0

    assert added_to(repo) == {"one.txt"}
    assert dropped not in git(repo, "rev-list", "main")


@pytest.mark.slow
def test_a_target_that_is_gone_is_refused_and_its_commits_do_not_land_on_another(loop, repo):
    git(repo, "switch", "-c", "topic")
    commit(repo, {"abandoned.txt": "no\n"})
    complete(loop, repo, "one")
    git(repo, "switch", "main")
    git(repo, "branch", "-D", "topic")

    refused = loop("merge", 1)
    assert refused.code == 2 and "--into" in refused.err and not subjects(repo)

    assert loop("merge", 1, "--into", "main").code == 0
    assert added_to(repo) == {"one.txt"}


@pytest.mark.slow
def test_the_merge_strategy_keeps_the_runs_commits_and_the_targets_first_parents(loop, repo):
    commit(repo, {"zqk.toml": f'{GATE}[merge]\nstrategy = "merge"\n'}, "Settings")
    run = complete(loop, repo, "one")
    git(repo, "commit", "--allow-empty", "-m", "By hand")
    loop.act("update_from_base")
    run.refresh_from_db()

    assert loop("merge", 1).code == 0

    assert subjects(repo) == ["Settings", "By hand", "Do one"]
    assert git(repo, "rev-parse", "main^2") == run.tip


@pytest.mark.parametrize(
    ("setting", "is_tracked", "lands"), [("", True, True), ("true", False, True), ("false", True, False)]
)
@pytest.mark.slow
def test_plans_land_where_they_are_tracked_or_asked_for(loop, repo, setting, is_tracked, lands):
    if setting:
        commit(repo, {"zqk.toml": f"{GATE}[merge]\nkeep_plans = {setting}\n"})
    if is_tracked:
        commit(repo, {"openspec/project.md": "Ours\n"})
    complete(loop, repo, "one")

    assert loop("merge", 1).code == 0

    assert any(path.endswith("-one/tasks.md") for path in files_on(repo)) == lands
    assert not (repo / "openspec/changes/one").exists()
    [tasks] = repo.glob("openspec/changes/archive/*-one/tasks.md")
    assert "[x]" in tasks.read_text()
    assert (git(repo, "status", "--porcelain") == "") == lands


@pytest.mark.slow
def test_the_title_can_be_edited_and_goes_into_the_projects_template(loop, repo):
    complete(loop, repo, "one")
    write_files(repo, {"zqk.toml": f'{GATE}[merge]\nsubject = "feat({{change}}): {{title}}"\n'})

    assert loop("merge", 1, "--title", "x" * 201).code == 2
    assert loop("merge", 1, "--title", "add {change}\nnow").code == 0

    assert subjects(repo) == ["feat(one): add {change} now"]


@pytest.mark.slow
def test_a_persons_commit_on_the_branch_is_gated_landed_and_credited(loop, repo, tmp_path):
    complete(loop, repo, "one")
    git(repo, "worktree", "add", str(tmp_path / "mine"), "zqk/one")
    commit(tmp_path / "mine", {"uses/nothing": "\n"})

    assert loop("merge", 1).code == 3 and not subjects(repo)

    commit(tmp_path / "mine", {"lib/nothing": "\n"})
    assert loop("merge", 1).code == 0
    assert added_to(repo) == {"one.txt", "uses/nothing", "lib/nothing"}
    assert loop.result().json["verified"]
    assert (
        git(repo, "log", "-1", "--format=%(trailers:key=Co-authored-by,valueonly)")
        == "Test <test@example.com>"
    )


@pytest.mark.slow
def test_a_stored_run_whose_files_show_more_than_its_branch_is_committed_first(loop, repo):
    run = complete(loop, repo, "one")
    write_files(repo, {"edit.txt": "by hand\n"})
    git(repo, "read-tree", run.tree)
    git(repo, "add", "edit.txt")
    Run.objects.update(tree=git(repo, "write-tree"))
    git(repo, "reset", "--mixed")
    (repo / "edit.txt").unlink()

    assert "zqk run-gates 1" in loop("merge", 1).err
    assert loop("run-gates", 1, "--follow").code == 0
    assert loop("merge", 1).code == 0 and "edit.txt" in added_to(repo)


@pytest.mark.slow
def test_work_that_the_target_already_has_makes_no_commit(loop, repo):
    run = complete(loop, repo, "one")
    (repo / "one.txt").write_text("one\n")
    git(repo, "add", "one.txt")
    git(repo, "commit", "-m", "The same")

    assert loop("merge", 1).code == 0
    assert (subjects(repo), entry_of(run).state) == (["The same"], "landed")


@pytest.mark.slow
def test_the_log_names_the_target_and_unsent_comments(loop, repo):
    complete(loop, repo, "one")
    loop.act("add_comment", file="one.txt", line=1, remark="Why?")
    said = loop("merge", 1).out
    assert "to merge into main" in said and "1 unsent comment" in said


@pytest.mark.slow
def test_a_second_run_of_a_landed_change_does_not_land_too(loop, repo):
    complete(loop, repo, "one")
    second = complete(loop, repo, "one", "echo again > again.txt")

    assert loop("merge", "--all", "--repo", repo).code == 3
    assert (added_to(repo), entry_of(second).problem) == ({"one.txt"}, "already-landed")


class TestChains:
    @pytest.fixture
    def chain(self, loop, repo):
        first = complete(loop, repo, "one")
        return first, complete(loop, repo, "two", after=first)

    @pytest.mark.slow
    def test_the_earlier_run_lands_first_and_each_is_closed(self, loop, repo, chain):
        before = full_gate_runs()

        assert actions.merge_run(run_id=2, actor="test").disposition == "merged"

        assert (subjects(repo), full_gate_runs()) == (["Do one", "Do two"], before)
        assert git(repo, "show", "--name-only", "--format=", "main") == "two.txt"
        assert "because run 2 was started after it" in loop.result(1).err
        assert [each.name for each in (repo / "openspec/changes").iterdir()] == ["archive"]

    @pytest.mark.slow
    def test_a_discarded_earlier_runs_work_stays_out(self, loop, repo, chain):
        loop.act("discard", 1)
        assert loop("merge", 2).code == 0
        assert added_to(repo) == {"two.txt"}

    @pytest.mark.slow
    def test_an_earlier_run_that_is_not_completed_is_a_refusal_with_the_fix(self, loop, repo, chain):
        prepare(loop, repo, "one", "exit 3")
        assert loop.act("send_comments", 1, note="Again.").code == 1

        with pytest.raises(Refused, match=r"zqk retry 1.*zqk discard 1"):
            actions.merge_run(run_id=2, actor="test")
        assert not Run.objects.exclude(merge_state="").exists()

    @pytest.mark.slow
    def test_a_run_is_held_when_the_one_before_it_is_taken_out(self, loop, repo, chain):
        (repo / "one.txt").write_text("mine\n")
        git(repo, "add", "one.txt")
        git(repo, "commit", "-m", "By hand")

        assert loop("merge", 2).code == 3

        assert [entry_of(run).problem for run in chain] == ["conflict", "earlier-run"]
        assert subjects(repo) == ["By hand"]
