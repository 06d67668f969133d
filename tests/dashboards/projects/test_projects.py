import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from supervision.models import Project, Run
from tests.support.pages import send, words_of
from tests.support.repos import commit, git, make_repo, write_files
from tests.support.rows import make_run
from tests.support.zqk import add_change

PAGES = (
    *("", "settings/", "harness/", "exemplars/", "new-change/", "queue/?change=fix"),
    *("changes/fix/", "changes/fix/harness/", "changes/fix/hypotheses/"),
)


def test_adding_any_folder_of_a_repository_opens_its_project(client, tmp_path):
    repo = make_repo(tmp_path / "my shop", {"src/a.txt": ""})
    added = client.post("/projects/add/", {"path": f' "{repo}/src" '})
    assert added.url == f"/projects/{Project.objects.get(path=repo).pk}/"


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        ("{}/nowhere", "does not exist"),
        ("{}", "not a git repository"),
        ("{}/new", "no commit"),
        (".", "whole"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(client, tmp_path, folder, cause):
    git(tmp_path, "init", "new")
    refused = client.post("/projects/add/", {"path": folder.format(tmp_path)})
    assert (refused.status_code, Project.objects.count()) == (422, 0)
    assert cause in words_of(refused)


def test_a_repository_that_moved_says_so_on_every_page_until_it_is_found(client, project):
    add_change(project.root, agent="codex-cli")
    moved = project.root.rename(project.root.with_name("moved"))

    for page in PAGES:
        assert "if it has moved, its new path" in words_of(client.get(f"/projects/{project.pk}/{page}"))
    assert "folder is missing" in words_of(client.get("/projects/"))
    assert client.post(f"/projects/{project.pk}/new-change/", {"title": "x"}).status_code == 422
    assert not project.root.exists()

    send(client, f"/projects/{project.pk}/location/", {"path": str(moved)})
    assert "Fix it" in words_of(client.get(f"/projects/{project.pk}/"))


@pytest.mark.parametrize(
    "file",
    [
        "zqk.toml",
        "openspec/agent-harness.json",
        "openspec/changes/fix/harness.json",
        "openspec/changes/fix/tasks.md",
    ],
)
@pytest.mark.parametrize("content", [b"a\xe9", b'{"\\ud800": "\\ud800"}', None])
def test_no_broken_file_breaks_a_page(client, project, file, content):
    add_change(project.root, agent="codex-cli")
    (path := project.root / file).unlink(missing_ok=True)
    path.mkdir() if content is None else path.write_bytes(content)

    pages = [client.get(f"/projects/{project.pk}/{page}") for page in PAGES]

    assert {page.status_code for page in pages} == {200}
    assert path.name in words_of(pages[PAGES.index("changes/fix/")])


def test_the_projects_page_shows_its_gates_and_why_one_cannot_run(client, project):
    write_files(project.root, {"zqk.toml": '[[gates]]\ncommand = "no-such-tool test"\n'})
    assert "no-such-tool is not on the PATH" in words_of(client.get(f"/projects/{project.pk}/"))


def test_exemplars_show_what_each_category_resolves_to(client, project):
    declared = '[[exemplars]]\ncategory = "jobs"\npaths = ["gone.py", "jobs.py"]\n'
    commit(project.root, {"zqk.toml": declared, "jobs.py": "def nightly():\n    return '<b>'\n"})
    words = words_of(client.get(f"/projects/{project.pk}/exemplars/"))
    assert "jobs.py, lines 1–2" in words
    assert "return '<b>'" in words
    assert '"gone.py" matches no file' in words


def test_a_project_is_removed_only_once_no_run_is_live(client, project):
    make_run(project=project)
    assert client.post(f"/projects/{project.pk}/remove/").status_code == 422
    Run.objects.update(state="cancelled")
    client.post(f"/projects/{project.pk}/remove/")
    assert (Project.objects.count(), project.root.is_dir()) == (0, True)


@pytest.mark.slow
def test_pages_make_as_many_queries_with_many_runs_as_with_one(client, project):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for url in ("/projects/", *(f"/projects/{project.pk}/{page}" for page in PAGES)):
                assert client.get(url).status_code == 200
        return len(made)

    make_run(add_change(project.root, agent="codex-cli"), state="completed")
    few = queries()
    for number in range(30):
        make_run("fix", state="completed")
        make_run(add_change(project.root, f"more-{number}"), state=("running", "failed")[number % 2])

    assert queries() == few
