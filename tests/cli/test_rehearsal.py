"""`zqk doctor --rehearse`."""

import pytest

from tests.support import cart
from tests.support.repos import commit, git, write_files
from tests.support.shop import GATE


@pytest.fixture
def rehearse(loop):
    loop.actor()
    return lambda repo, *options: loop("doctor", "--rehearse", *options, cwd=repo)


def test_it_names_an_ignored_module_and_the_line_that_mends_it(rehearse, tmp_path):
    files = {"cart.py": "import _version\n" + cart.CART.replace(" + 1", ""), "_version.py": ""}
    repo = cart.make_cart(tmp_path, files | {".gitignore": "_version.py\n"})

    ran = rehearse(repo)

    assert ran.code == 1 and 'copy = ["_version.py"]' in ran.out
    assert git(repo, "status", "--porcelain") == ""

    (repo / "zqk.toml").write_text(f'copy = ["_version.py"]\n{cart.GATE}')
    ran = rehearse(repo, "--json")
    assert (ran.code, ran.json["rehearsal"][0]["tests_ran"]) == (0, 2)


def test_files_that_the_output_does_not_name_are_found_by_trying(rehearse, repo):
    commit(repo, {"check.sh": "test -f b.local && test -f d.local", ".gitignore": "*.local\n"})
    write_files(repo, {f"{name}.local": "" for name in "abcde"})

    assert 'copy = ["b.local", "d.local"]' in rehearse(repo).out


def test_a_red_base_is_no_fault_of_the_set_up_but_an_uncommitted_fix_is_named(rehearse, repo):
    ran = rehearse(repo)
    assert ran.code == 0 and "fails in your checkout too" in ran.out

    (repo / "app.txt").write_text("fixed\n")
    assert "commit your edits to app.txt" in rehearse(repo).out


def test_a_setup_that_fails_is_reported(rehearse, repo):
    commit(repo, {"zqk.toml": f'setup = "echo no registry; exit 7"\n{GATE}'})

    ran = rehearse(repo)

    assert ran.code == 1 and "no registry" in ran.out


def test_it_names_a_test_that_skips_itself_only_on_the_clean_checkout(rehearse, tmp_path):
    tests = "import os\n" + cart.TESTS.replace(
        "    def test_total", "    @unittest.skip('')\n    def test_total"
    )
    tests = tests.replace(
        "    def test_tax", "    @unittest.skipUnless(os.path.exists('rates'), '')\n    def test_tax"
    )
    repo = cart.make_cart(tmp_path, {"test_cart.py": tests, ".gitignore": "rates\n", "rates": ""})

    ran = rehearse(repo)

    assert ran.code == 0
    assert "It skipped 1 test that your checkout runs: test_cart.py::Cart::test_tax." in ran.out

    (repo / "zqk.toml").write_text(f'copy = ["rates"]\n{cart.GATE}')
    assert rehearse(repo, "--json").json["rehearsal"][0]["note"] is None
