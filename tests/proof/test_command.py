"""`zqk prove`, and what `prove` makes of gates, reports and named tests."""

import json
import subprocess
import sys

import pytest

from tests.proof.judging import (
    CODE,
    TESTS,
    add_red_test,
    append,
    delete,
    drop_red_test,
    fix,
    judge,
    repository,
    swap,
    write,
)
from tests.proof.projects import unittest_shop
from tests.support.repos import commit, git
from zqk_site.cli import main

RED = "test_cart.py::CartTest::test_quantity"


def prove(capsys, repo, *options):
    status = main(["prove", "--repo", str(repo), "--json", *options])
    return status, json.loads(capsys.readouterr().out)


def every_file(repo):
    return {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_it_proves_head_without_django_and_leaves_the_repository_as_it_is(tmp_path):
    repo = repository(tmp_path, unittest_shop.green(), fix, add_red_test)
    (repo / "cart.py").write_text("unfinished")
    before = every_file(repo)
    program = "import sys, zqk_site.cli as cli; sys.exit(cli.main(sys.argv[1:]) or 'django' in sys.modules)"

    done = subprocess.run(
        [sys.executable, "-c", program, "prove", "--repo", repo], capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("proven: ")
    assert f"Red before, green after:\n  {RED}\n" in done.stdout
    assert "changes to 1 file here are left out" in done.stderr
    assert every_file(repo) == before


def test_a_plain_fix_of_a_red_test_costs_no_extra_run(tmp_path, capsys):
    project = unittest_shop.run_by(f"echo >> {tmp_path}/runs; python -m unittest")

    status, printed = prove(capsys, repository(tmp_path, project, fix))

    proof = printed["proof"]
    assert (status, printed["verified"]) == (0, True)
    assert (proof["level"], proof["tests"], proof["concerns"]) == ("proven", [RED], [])
    assert (tmp_path / "runs").read_text() == "\n\n"


def test_suspect_exits_1_and_the_settings_are_the_bases(tmp_path, capsys):
    repo = repository(tmp_path, unittest_shop, drop_red_test, write("zqk.toml", "gates = []\n"))

    status, printed = prove(capsys, repo)

    assert (status, printed["verified"], printed["proof"]["level"]) == (1, True, "suspect")
    assert [concern["kind"] for concern in printed["proof"]["concerns"]] == ["changed-rules"]


def test_a_failing_gate_exits_1_and_names_the_failure(tmp_path, capsys):
    repo = repository(tmp_path, unittest_shop.green(), add_red_test)

    assert main(["prove", "--repo", str(repo)]) == 1
    assert "test_quantity: AssertionError: 20 != 60" in capsys.readouterr().out


def test_no_gates_is_untested(tmp_path, capsys):
    status, printed = prove(
        capsys, repository(tmp_path, unittest_shop.having({"zqk.toml": "gates = []\n"}), fix)
    )

    assert (status, printed["verified"], printed["proof"]["level"]) == (0, False, "untested")


@pytest.mark.slow
def test_deleting_what_the_gate_is_detected_from_does_not_escape_it(tmp_path, capsys):
    repo = repository(tmp_path, unittest_shop.having({"zqk.toml": ""}), delete(TESTS))

    assert prove(capsys, repo)[0] == 1


def test_the_base_is_where_head_left_the_default_branch_even_in_a_clone_for_ci(tmp_path, capsys):
    repo = repository(tmp_path, unittest_shop.having({"zqk.toml": "gates = []\n"}), fix)
    fork = git(repo, "rev-parse", "main")
    git(repo, "switch", "-q", "main")
    git(repo, "update-ref", "refs/remotes/origin/main", commit(repo, {"later.txt": "x"}))
    git(repo, "switch", "-q", "--detach", "work")
    git(repo, "branch", "-qD", "main")

    assert prove(capsys, repo)[1]["base"] == fork
    assert prove(capsys, repo, "--base", "origin/main")[1]["base"] == fork
    assert main(["prove", "--repo", str(repo), "--base", "nope"]) == 2
    assert '"nope" is not a branch' in capsys.readouterr().err


two_bugs = unittest_shop.having(
    {"cart.py": unittest_shop.files["cart.py"].replace("title", "lower")}, gate='known_failures = "allow"\n'
)


def test_a_fix_is_proven_beside_a_failure_that_is_allowed(tmp_path):
    proof = judge(tmp_path, two_bugs, fix, named=["test_cart.CartTest.test_quantity"])

    assert (proof.level, proof.tests, proof.unmet) == ("proven", (RED,), ())


def test_a_named_test_that_fails_or_is_absent_keeps_it_from_being_proven(tmp_path):
    proof = judge(tmp_path, two_bugs, fix, named=["test_label", "test_nope"])

    assert proof.level == "nothing-broke"
    assert proof.unmet == (
        "The named test test_label fails.",
        "The named test test_nope did not run in any gate.",
    )


@pytest.mark.slow
@pytest.mark.parametrize(("edit", "wanted"), [(fix, True), (append(CODE, "# A remark.\n"), False)])
def test_require_asks_for_a_test_only_where_source_changed(tmp_path, edit, wanted):
    project = unittest_shop.green().having({}, gate="[proof]\nrequire = true\n")

    assert judge(tmp_path, project, edit).wants_a_test is wanted


WRITES_A_REPORT = """. ./price.conf
if [ "$PRICE" != 60 ]; then ending='<failure/>'; fi
case="<testcase classname='shop' name='price'>$ending</testcase>"
echo "<testsuite>$case</testsuite>" | head -c $SIZE > junit.xml
[ -z "$ending" ]
"""
with_a_report = unittest_shop.having(
    {"check.sh": WRITES_A_REPORT, "price.conf": "PRICE=20\nSIZE=1000\n"},
    command="sh check.sh",
    gate='report = "junit.xml"\n',
)


def test_a_gates_own_report_shows_the_change(tmp_path):
    proof = judge(tmp_path, with_a_report, swap("price.conf", "20", "60"))

    assert (proof.level, proof.tests) == ("proven", ("shop::price",))


def test_a_report_that_is_cut_gives_the_lower_level_and_says_why(tmp_path):
    proof = judge(tmp_path, with_a_report, write("price.conf", "PRICE=60\nSIZE=60\n"))

    assert proof.level == "nothing-broke"
    assert any("junit.xml is cut short" in note for note in proof.notes)
