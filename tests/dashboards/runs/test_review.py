import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboards.runs.highlighting import display_text, highlight
from supervision.engine.patches import PatchLine
from supervision.models import Comment, RunDiff
from tests.support.repos import git
from tests.support.rows import make_attempt, make_project, make_run


def patch_of(path, *lines):
    return f"diff --git a/{path} b/{path}\n@@ -1,1 +1,1 @@\n" + "".join(f"{line}\n" for line in lines)


def run_with(patch):
    run = make_run(state="completed", tree="t")
    RunDiff.objects.create(run=run, patch=patch)
    return run


def test_code_is_coloured_and_the_changed_part_of_a_line_is_marked():
    lines = (
        PatchLine("removed", 1, None, "return price + tax"),
        PatchLine("added", None, 1, "return price - tax"),
    )
    assert (
        highlight("cart.py", lines)[1]
        == '<span class="syntax-keyword">return</span> price <mark>-</mark> tax'
    )


@given(
    st.sampled_from(["a.py", "a.html", "a.md", "Makefile", "a.unheard-of"]),
    st.lists(
        st.tuples(st.sampled_from(["added", "removed", "context"]), st.text("<>&\"'#`a \t\r\ufeff\x1b"))
    ),
)
def test_highlighting_never_alters_the_text(path, rows):
    lines = tuple(PatchLine(kind, 1, 1, text) for kind, text in rows)
    texts = [html.unescape(re.sub(r"</?(span|mark)[^>]*>", "", each)) for each in highlight(path, lines)]
    assert texts == [display_text(line) for line in lines]


def test_a_comment_sits_under_its_line_until_that_line_changes(client):
    run = run_with(patch_of("cart.py", "-old", "+new"))
    comment = {
        "file": "cart.py",
        "line": 1,
        "code": "old",
        "on_removed_line": "true",
        "remark": "Keep\r\nthis",
    }
    client.post(f"/runs/{run.pk}/comments/", comment)
    [(_, [removed, added])] = client.get(f"/runs/{run.pk}/files/").context["files"][0].hunks
    assert ([each.remark for each in removed.comments], added.comments) == (["Keep\nthis"], [])
    RunDiff.objects.update(patch=patch_of("cart.py", "-other", "+new"))
    assert client.get(f"/runs/{run.pk}/files/").context["other_comments"] == [Comment.objects.get()]


def test_a_large_diff_comes_in_pages_that_hold_every_line_once(client):
    run = run_with(
        patch_of("data.txt", *(f"+row {number}" for number in range(1600))) + patch_of("z", "+row 1600")
    )
    pages = [client.get(f"/runs/{run.pk}/files/?page={number}").text for number in (1, 2)]
    assert "row 1599" not in pages[0]
    assert re.findall(r"row (\d+)", "".join(pages)) == list(map(str, range(1601)))


@pytest.fixture
def attempts(db, tmp_path):
    git(tmp_path, "init")
    run, made, before = make_run(project=make_project(path=str(tmp_path))), [], ""
    for word in ("one", "two", "three"):
        (tmp_path / "count.txt").write_text(f"{word}\n")
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", word)
        tree = git(tmp_path, "rev-parse", "HEAD^{tree}").strip()
        made.append(make_attempt(run, tree_before=before, tree=tree, diff=patch_of("count.txt", f"+{word}")))
        before = tree
    return made


def test_any_two_attempts_can_be_compared(client, attempts):
    first, _, third = attempts
    page = client.get(f"/runs/{first.run_id}/files/?since={first.pk}&attempt={third.pk}")
    [(_, rows)] = page.context["files"][0].hunks
    assert [(row.line.kind, row.line.text) for row in rows] == [("removed", "one"), ("added", "three")]


def test_an_attempts_own_diff_outlives_the_repository(client, attempts, tmp_path):
    first, _, third = attempts
    (tmp_path / ".git").rename(tmp_path / "gone")
    url = f"/runs/{first.run_id}/files/?attempt={third.pk}"
    assert "three" in client.get(url).text
    assert "git" in client.get(f"{url}&since={first.pk}").context["problem"]
