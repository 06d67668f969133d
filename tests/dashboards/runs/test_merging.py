"""Merging from a run's page. The first tests have real git and the real queue."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from supervision.models import Comment, Run
from tests.support.merging import DROP_TAX, USE_TAX, complete, make_library, subjects
from tests.support.pages import Form, signed_in, words_of
from tests.support.repos import commit, commit_on, git
from tests.support.rows import make_entry, make_run

HTMX = {"HX-Request": "true"}


@pytest.fixture
def repo(tmp_path):
    return make_library(tmp_path.resolve() / "library")


@pytest.fixture
def person(loop):
    return signed_in("operator")


def page_of(client, run, tab=""):
    return words_of(client.get(f"/runs/{run.pk}/{tab}"))


def press(client, run, action, **fields):
    return words_of(client.post(f"/runs/{run.pk}/actions/{action}/", fields, headers=HTMX))


@pytest.mark.slow
def test_one_run_lands_and_the_next_is_queued_taken_out_and_merged_anyway(loop, repo, person):
    use = complete(loop, repo, "use", USE_TAX)
    drop = complete(loop, repo, "drop", DROP_TAX)

    said = press(person, use, "merge", title="Use the tax")
    assert said == f"use: Landed on main, as {git(repo, 'rev-parse', 'main')[:10]}."
    assert "at place 1. It has not landed yet." in press(person, drop, "merge", title="Drop the tax")
    assert "Place 1 in the merge queue of main" in page_of(person, drop)
    assert "Merge anyway" not in page_of(person, drop)

    loop.run_to_rest()
    page = page_of(person, drop)
    assert "The gates fail on the merged result" in page and "there is no lib/tax" in page
    assert f"tried on main at {git(repo, 'rev-parse', 'main')[:10]}" in page and "Merge anyway" in page

    press(person, drop, "merge", anyway="true")
    loop.run_to_rest()
    assert subjects(repo) == ["Use the tax", "Drop the tax"]


@pytest.mark.slow
def test_a_run_that_came_back_shows_only_what_changed_since_it_was_queued(loop, repo, person):
    steps = ["echo run > app.txt; echo kept > other.txt", "echo both > app.txt"]
    run = complete(loop, repo, "edit", *steps, maxStageAttempts=2)
    commit_on_main = commit(repo, {"app.txt": "main\n", ".gitignore": "openspec/\n"})
    press(person, run, "merge")
    loop.run_to_rest()

    assert "It has changed since operator" in page_of(person, run)
    assert commit_on_main[:10] in page_of(person, run)
    assert "other.txt" in page_of(person, run, "files/")
    since = person.get(f"/runs/{run.pk}/files/?since=queued")
    assert [file.path for file in since.context["diff"].files] == ["app.txt"]


@pytest.mark.slow
def test_a_side_is_picked_for_each_file_that_git_cannot_mark(loop, repo, person):
    odd = 'a "b".c=<d>'
    commit(repo, {odd: "one\n"})
    run = complete(loop, repo, "edit", f"rm lib/cart; echo run > '{odd}'")
    (repo / odd).unlink()
    commit(repo, {"lib/cart": "newer\n", ".gitignore": "openspec/\n"})
    assert "can't mark the conflict" in press(person, run, "merge")
    offered = Form(person.get(f"/runs/{run.pk}/").text).offered
    assert offered[f"keep.{odd}"] == offered["keep.lib/cart"] == ["run", "target"]
    assert "lib/cart Delete it as in the run Keep it as on main" in page_of(person, run)

    press(person, run, "update_from_base", **{"keep.lib/cart": "target"})
    loop.run_to_rest()
    offered = Form(person.get(f"/runs/{run.pk}/").text).offered
    assert [name for name in offered if name.startswith("keep.")] == [f"keep.{odd}"]
    assert f"{odd} Keep it as in the run Delete it as on main" in page_of(person, run)
    assert "'run' or 'target'" in press(person, run, "update_from_base", **{f"keep.{odd}": "both"})

    press(person, run, "update_from_base", **{f"keep.{odd}": "run"})
    loop.run_to_rest()
    since = person.get(f"/runs/{run.pk}/files/?since=queued").context["diff"]
    assert [(file.path, file.status) for file in since.files] == [("lib/cart", "added")]
    assert "Landed on main" in press(person, run, "merge")
    assert ((repo / odd).read_text(), (repo / "lib/cart").read_text()) == ("run\n", "newer\n")


@pytest.mark.slow
def test_a_persons_commit_is_shown_as_theirs(loop, repo, person):
    run = complete(loop, repo, "add")
    made = commit_on(repo, run.branch, {"mine.txt": "mine\n"}, "Add <b>mine</b>")

    page = page_of(person, run, "files/")
    assert f"{made[:10]} Add <b>mine</b> by Test <test@example.com>" in page
    assert "This is what merging would add to main." in page and "1 commit by hand" in page


def test_the_dialog_names_the_target_the_unsent_comments_and_the_earlier_runs(client):
    landed = make_run(title="Landed already", state="completed", disposition="merged")
    first = make_run(title="Goes first", state="completed", after=landed)
    run = make_run(title="Goes last", state="completed", tree="t", after=first, base_branch="release/2")
    Comment.objects.create(run=run, file="cart.py", line=1, remark="Why?")

    response = client.get(f"/runs/{run.pk}/")
    page = words_of(response)
    assert "Merge into release/2" in page and "1 unsent comment, which no agent has seen" in page
    assert f"queued to land first: #{first.pk} Goes first" in page and "Landed already" not in page
    assert Form(response.text).values["title"] == ["Goes last"]


@pytest.mark.parametrize(
    ("entry", "labels"),
    [
        ({"state": "queued"}, ["Take out of the queue"]),
        ({"state": "landing"}, []),
        ({"state": "waiting", "problem": "checkout"}, ["Try now", "Take out of the queue"]),
        ({"state": "taken-out", "problem": "conflict"}, ["Update from main"]),
        ({"state": "taken-out", "problem": "red-gates"}, ["Update from main", "Merge anyway"]),
        ({"state": "taken-out", "problem": "red-target"}, ["Merge anyway"]),
        ({"state": "taken-out", "problem": "hook"}, []),
        ({"state": "taken-out", "problem": "red-gates", "tip": "before the rework"}, []),
    ],
)
def test_the_buttons_fit_the_entry(client, entry, labels):
    page = client.get(f"/runs/{make_entry(**entry).run_id}/").context["page"]
    assert [button.label for button in page.main_buttons] == labels


def test_a_queued_run_shows_the_entries_around_it_in_a_fixed_number_of_queries(client):
    make_entry(state="testing", reason="Being tested on main at 0123456789.")
    run = make_entry().run
    make_entry(make_run(state="completed", base_branch="other"), title="In another queue")

    def queries_with_more_entries(count):
        for _ in range(count):
            make_entry(title="Behind it")
        with CaptureQueriesContext(connection) as queries:
            page = page_of(client, run)
        assert "Place 2 in" in page and "on main at 0123456789" in page and "In another queue" not in page
        assert "No worker is running" in page
        return len(queries)

    assert queries_with_more_entries(1) == queries_with_more_entries(10)


def test_the_reason_stays_on_the_page_while_the_agent_reworks_the_run(client):
    entry = make_entry(state="taken-out", problem="conflict", files=["<cart>.py"], sent_back=True)
    Run.objects.update(state="running")
    page = page_of(client, entry.run)
    assert "It was taken out of the merge queue of main" in page and "<cart>.py" in page


def test_large_files_are_committed_or_sent_back_by_name(client):
    run = make_run(state="paused", need="large-files", large_files={"new.bin": False, "accepted.bin": True})
    leave_out, keep = client.get(f"/runs/{run.pk}/").context["page"].main_buttons[:2]
    assert "new.bin" in leave_out.fields["note"] and "accepted.bin" not in leave_out.fields["note"]
    assert (keep.label, keep.act) == ("Approve, and commit them", "approve")
