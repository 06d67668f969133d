import os

import pytest

from supervision.engine.settings import ExemplarSettings
from supervision.workspace.code.exemplars import exemplar_for, resolve_categories
from tests.support.repos import git, make_repo, write_files

COMMAND = """import argparse


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("name", help="what to build")
    print(parser.parse_args().name)
"""
STORE = """import sqlite3


def load(db, key):
    return db.execute("SELECT value FROM notes WHERE key = ?", [key]).fetchone()
"""
TEST = "import pytest\n\n\ndef test_total():\n    assert total([1]) == pytest.approx(1)\n"
FILES = {"app/cli/build.py": COMMAND, "app/store.py": STORE, "tests/test_total.py": TEST}


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo", {**FILES, ".gitignore": "private/\n"})


def declaring(repo, *paths):
    return resolve_categories(repo, [ExemplarSettings("billing", ("invoice",), paths)])[0]


@pytest.mark.parametrize(
    ("task", "failing", "path"),
    [
        ("Add a subcommand that cleans up", [], "app/cli/build.py"),
        ("Persist drafts, with tests", [], "app/store.py"),
        ("Add unit tests for rounding", [], "tests/test_total.py"),
        ("Make it quicker", ["app/cli/clean.py"], "app/cli/build.py"),
    ],
)
def test_the_task_and_its_failing_files_choose_the_exemplar(repo, task, failing, path):
    exemplar = exemplar_for(repo, task, failing)
    assert (exemplar.path, exemplar.excerpt, exemplar.declared) == (path, FILES[path].rstrip(), False)


@pytest.mark.parametrize("task", ["Fix the rounding", "Add a middleware", "Tidy the client", ""])
def test_no_good_match_means_no_exemplar(repo, task):
    assert exemplar_for(repo, task, ["tests/test_rounding.py"]) is None


def test_a_name_alone_does_not_make_an_exemplar(tmp_path):
    assert exemplar_for(make_repo(tmp_path, {"cli/colours.py": "RED = 1\n"}), "Add a CLI flag") is None


def test_unproven_work_is_not_held_up_as_an_example(repo):
    write_files(repo, {"app/cli/clean.py": COMMAND})
    assert exemplar_for(repo, "Add a CLI flag", ["app/cli/build.py"]) is None
    assert exemplar_for(repo, "Add a CLI flag", changed_files=["app/cli/build.py"]) is None


def test_a_declared_exemplar_beats_a_found_one(repo):
    declared = [ExemplarSettings("billing", ("invoice",), ("app/store.py",))]
    exemplar = exemplar_for(repo, "Add a CLI subcommand that lists invoices", [], declared)
    assert (exemplar.category, exemplar.path, exemplar.declared) == ("billing", "app/store.py", True)
    assert exemplar_for(repo, "Add a CLI subcommand", [], declared).path == "app/cli/build.py"


def test_keywords_alone_extend_a_common_category(repo):
    assert (
        exemplar_for(repo, "新しいコマンドを追加", [], [ExemplarSettings("CLI", ("コマンド",))]).path
        == "app/cli/build.py"
    )


@pytest.mark.parametrize("path", ["./app/cli/build.py", "app/cli", "app/cli/", "app/**/b*.py"])
def test_a_declared_path_may_be_a_file_a_folder_or_a_pattern(repo, path):
    assert declaring(repo, path).exemplar.path == "app/cli/build.py"


def test_excerpts_are_read_fresh_and_bounded(repo):
    lines = ["import os"] * 50 + [f"def step_{number}(): ..." for number in range(5000)]
    write_files(repo, {"app/store.py": "\n".join(lines)})
    exemplar = declaring(repo, "app/store.py").exemplar
    assert (exemplar.first_line, exemplar.last_line) == (51, 80)
    assert exemplar.excerpt.split("\n") == lines[50:80]


@pytest.mark.parametrize(
    ("path", "problem"),
    [
        ("../outside.py", "leads outside"),
        ("app/out.py", "leads outside"),
        ("up/outside.py", "leads outside"),
        (".git/config", "ignored"),
        ("private/notes.py", "ignored"),
        ("private/forced.py", "ignored"),
        ("app/hidden.py", "ignored"),
        (".env", "secret"),
        ("app/settings.py", "secret"),
        ("app/keys.py", "key or a password"),
        ("app/login.py", "key or a password"),
        ("app/empty.py", "no lines"),
        ("app/large.py", "is over"),
        ("app/pipe.py", "matches no file"),
        ("app/missing.py", "matches no file"),
        ("!", "matches no file"),
    ],
)
def test_what_must_not_be_quoted_is_passed_over_with_the_reason(repo, path, problem):
    files = dict.fromkeys(["../outside.py", "private/notes.py", "private/forced.py", ".env"], COMMAND)
    files["app/keys.py"] = f'connect("ghp_{"a1" * 18}")\n'
    files["app/login.py"] = 'PASSWORD = "correct-horse-42"\n'
    write_files(repo, {**files, "app/empty.py": "", "app/large.py": COMMAND * 3000})
    links = {"app/out.py": "../../outside.py", "up": "..", "app/hidden.py": "../private/notes.py"}
    for name, target in {**links, "app/settings.py": "../.env"}.items():
        (repo / name).symlink_to(target)
    os.mkfifo(repo / "app/pipe.py")
    git(repo, "add", "-f", "private/forced.py", ".env")
    resolution = declaring(repo, path, "app/store.py")
    assert resolution.exemplar.path == "app/store.py"
    assert problem in resolution.problems[0]


def test_ranking_follows_no_link_out_of_the_folder(repo):
    write_files(repo, {"../outside.py": COMMAND})
    (repo / "app/cli/build.py").unlink()
    (repo / "app/cli/build.py").symlink_to(repo.parent / "outside.py")
    assert exemplar_for(repo, "Add a CLI flag") is None


@pytest.mark.parametrize(
    "files",
    [
        {"vendor/cli/build.py": COMMAND},
        {"examples/cli.py": COMMAND},
        {"cli/build.py": f"# Code generated by a tool. DO NOT EDIT.\n{COMMAND}"},
    ],
)
def test_other_peoples_code_is_no_exemplar(tmp_path, files):
    assert exemplar_for(make_repo(tmp_path, files), "Add a CLI flag") is None


def test_every_category_is_resolved_for_the_page(repo):
    found = {row.category: row.exemplar and row.exemplar.path for row in resolve_categories(repo)}
    assert found["http-middleware"] is None
    assert {name: path for name, path in found.items() if path} == dict(
        zip(["cli", "storage", "tests"], FILES, strict=True)
    )


def test_a_folder_that_is_gone_costs_only_the_exemplar(tmp_path):
    assert exemplar_for(tmp_path / "gone", "Add a CLI flag") is None


@pytest.mark.parametrize(
    ("task", "files"),
    [
        ("Add a CLI flag", {"cli.py": f'"""Use it so:\n\n{COMMAND}"""\nVERSION = 1\n'}),
        ("Add a CLI flag", {"colours.py": COMMAND}),
        ("Add an endpoint", {"api.py": "def get(request):\n    return Response(request)\n"}),
        ("Persist drafts", {"cache.py": "json.dump(a)\njson.load(b)\nc.read_text()\nd.write_text()\n"}),
        ("Add unit tests", {"tests/runner.py": TEST}),
    ],
)
def test_code_that_only_resembles_a_category_is_no_exemplar(tmp_path, task, files):
    assert exemplar_for(make_repo(tmp_path, files), task) is None


def test_the_excerpt_starts_at_the_first_decorator_of_the_telling_definition(tmp_path):
    helpers = "".join(f"def helper_{number}():\n    pass\n\n" for number in range(20))
    command = '@click.command(\n    name="x",\n)\n@click.option("-n", help="n")\ndef main(n):\n    pass\n'
    exemplar = exemplar_for(make_repo(tmp_path, {"cli.py": helpers + command}), "Add a CLI flag")
    assert exemplar.excerpt == command.rstrip()


def test_a_failure_beside_a_declared_exemplar_calls_for_it(repo):
    declared = [ExemplarSettings("billing", (), ("./app/store.py",))]
    assert exemplar_for(repo, "Make it quicker", ["app/totals.py"], declared).category == "billing"
    assert exemplar_for(repo, "Make it quicker", ["lib/totals.py"], declared) is None
