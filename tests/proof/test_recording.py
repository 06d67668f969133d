"""What is recorded of a gate's tests, with the real runners, and from reports that are no good."""

import json
import sys

import pytest

from supervision.engine.outcomes import Selection, TestRecord
from supervision.engine.settings import Gate
from supervision.processes.environment import child_environment
from supervision.processes.masking import Masker
from supervision.workspace.commands.shell import Shell
from supervision.workspace.gates.recording import junit, reports
from supervision.workspace.gates.runner import run_gate
from tests.proof.judging import needs_tools
from tests.proof.projects import (
    JS_TOOLS,
    PYTEST,
    cargo_shop,
    go_shop,
    jest_shop,
    mocha_shop,
    node_shop,
    pytest_shop,
    unittest_shop,
    vitest_shop,
)
from tests.support.repos import write_files

slow, toolchain = pytest.mark.slow, pytest.mark.toolchain


def run(folder, command, files, *, report=None, only=None, secrets=()):
    root = folder / "a shop"
    root.mkdir(exist_ok=True)
    write_files(root, files)
    if "package.json" in files and not (root / "node_modules").exists():
        (root / "node_modules").symlink_to(JS_TOOLS)
    shell = Shell(root, child_environment(run_id=1, repo=root), Masker(secrets))
    return run_gate(shell, Gate("tests", command, report=report), log=folder / "log", only=only)


def endings(record):
    return {case.id: case.outcome for case in record.cases}


JS_RED = "test/cart.test.js::cart > counts the quantity"
TOX = (
    f"[tox]\nskipsdist = true\n[testenv]\nallowlist_externals = *\ncommands = {sys.executable} -m unittest\n"
)
UNITTEST_RED = "test_cart.py::CartTest::test_quantity"
RUNNERS = [
    pytest.param(unittest_shop, UNITTEST_RED, 3, id="unittest"),
    pytest.param(
        unittest_shop.run_by(f"PYTHONPATH=. {sys.executable} test_cart.py").having(
            {"test_cart.py": unittest_shop.files["test_cart.py"] + "unittest.main()\n"}
        ),
        UNITTEST_RED,
        3,
        id="a script with its own path",
    ),
    pytest.param(
        unittest_shop.run_by(
            "VIRTUALENV_NO_SEED=1 python -m tox -e py --no-list-dependencies", {"tox.ini": TOX}
        ),
        UNITTEST_RED,
        3,
        id="tox",
        marks=slow,
    ),
    pytest.param(pytest_shop, "tests/test_cart.py::test_quantity", 4, id="pytest", marks=slow),
    pytest.param(
        pytest_shop.run_by("python -m pytest -W error -n 1"),
        "tests/test_cart.py::test_quantity",
        4,
        id="pytest with its plugins",
        marks=[slow, pytest.mark.exhaustive],
    ),
    pytest.param(node_shop, JS_RED, 2, id="node", marks=toolchain),
    pytest.param(mocha_shop, JS_RED, 2, id="mocha", marks=toolchain),
    pytest.param(jest_shop, JS_RED, 2, id="jest", marks=toolchain),
    pytest.param(vitest_shop, JS_RED, 2, id="vitest", marks=toolchain),
    pytest.param(
        go_shop.run_by("go test $(go list ./...)"),
        "cart/cart_test.go::TestQuantity",
        4,
        id="go",
        marks=toolchain,
    ),
    pytest.param(cargo_shop, "src/lib.rs::tests::quantity", 2, id="cargo", marks=toolchain),
]


@pytest.mark.parametrize(("project", "red", "ran"), RUNNERS)
def test_each_runner_lists_its_tests_keeps_its_anchors_and_can_run_one(tmp_path, project, red, ran):
    needs_tools(project)

    full = run(tmp_path, project.command, project.files)

    (failure,) = full.record.that("failed")
    assert (failure.id, full.record.ran, full.record.listed, full.record.cut_short) == (red, ran, True, False)
    assert TestRecord.from_json(json.loads(json.dumps(full.record.to_json()))) == full.record
    assert full.result.exit_code != 0
    assert full.findings.anchors[0].file == project.tests
    assert failure.short_name in full.findings.anchors[0].test

    only = Selection(frozenset({(failure.suite, failure.short_name)}))
    part = run(tmp_path, project.command, project.files, only=only).record
    assert endings(part)[red] == "failed"
    assert part.ran == (2 if project is node_shop else 1)  # Node's runner is given whole files.


def test_a_runner_that_a_test_starts_is_not_recorded(tmp_path):
    files = unittest_shop.files | {
        "test_outer.py": "import subprocess, sys, unittest\nclass T(unittest.TestCase):\n"
        "    def test_it(self):\n        subprocess.run([sys.executable, '-m', 'unittest', 'test_cart'])\n"
    }

    assert endings(run(tmp_path, "python -m unittest test_outer", files).record) == {
        "test_outer.py::T::test_it": "passed"
    }


def test_unittest_tells_skips_subtests_and_modules_that_do_not_load(tmp_path):
    files = {
        "test_b.py": "import gone\n",
        "test_a.py": """import unittest
class T(unittest.TestCase):
    @unittest.skip("later")
    def test_skipped(self): pass
    def test_parts(self):
        for n in range(3):
            with self.subTest(n):
                self.assertEqual(n, 0, "hunter2-is-the-password")
""",
    }

    record = run(tmp_path, "python -m unittest", files, secrets=["hunter2-is-the-password"]).record

    assert endings(record) == {
        "test_a.py::T::test_parts": "failed",
        "test_a.py::T::test_skipped": "skipped",
        "test_b.py": "broken",
    }
    assert "hunter2" not in json.dumps(record.to_json())


@slow
@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_coverage_counts_only_the_projects_lines(tmp_path, runner):
    command = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m coverage run -m {runner}; python -m coverage json"

    record = run(tmp_path, command, unittest_shop.files).record

    assert record.listed
    assert set(json.loads((tmp_path / "a shop/coverage.json").read_text())["files"]) == {
        "cart.py",
        "test_cart.py",
    }


def test_an_extra_run_passes_over_the_linter(tmp_path):
    command = "ruff check --no-such-option && python -m unittest"

    assert run(tmp_path, command, unittest_shop.files).record.ran is None
    assert run(tmp_path, command, unittest_shop.files, only=Selection()).record.ran == 3


@slow
def test_pytest_still_writes_the_users_report_and_it_gives_the_same_record(tmp_path):
    files = pytest_shop.files | {"tests/test_gone.py": "import gone\n"}
    command = f"{PYTEST} --junitxml=out/junit.xml --continue-on-collection-errors"

    from_the_hook = run(tmp_path, command, files).record
    from_the_file = run(tmp_path, command, files, report="out/*.xml").record

    assert endings(from_the_file) == endings(from_the_hook)
    assert endings(from_the_hook)["tests/test_gone.py"] == "broken"


REPORT = """<testsuites><testsuite name="outer"><testsuite name="inner">
<testcase classname="shop.CartTest" name="adds[1]"/>
<testcase classname="shop.CartTest" name="rounds"><failure message="1 != 2"/></testcase>
<testcase name="café"><skipped/></testcase>
</testsuite></testsuite><testcase classname="top" name="alone"><error/></testcase></testsuites>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_junit_xml_is_read(tmp_path, encoding):
    (tmp_path / "made.xml").write_text(REPORT, encoding=encoding)

    record = run(tmp_path, "cp ../made.xml junit.xml", {}, report="junit.xml").record

    assert {case.short_name + case.row: case.outcome for case in record.cases} == {
        "adds[1]": "passed",
        "rounds": "failed",
        "café": "skipped",
        "alone": "failed",
    }


@pytest.mark.parametrize(
    "text",
    [
        f'\n  <?xml version="1.0" encoding="UTF-8"?>\n{REPORT}',
        f"<!DOCTYPE testsuites>{REPORT}",
        REPORT.replace("<testsuites>", '<testsuites xmlns="urn:junit">'),
        REPORT.replace("1 != 2", "\x1b[31m1\x1b[0m != &#27;[1;32m2&#x1b;[0m"),
        REPORT.replace("><skipped/></testcase>", ' status="disabled"/>'),
        REPORT.replace("><skipped/></testcase>", ' status="notrun" result="suppressed"/>'),
        REPORT.replace("><error/></testcase>", ' status="fail"/>'),
    ],
    ids=["a blank line", "a doctype", "a namespace", "colours", "CTest", "GoogleTest", "only a status"],
)
def test_junit_xml_as_runners_write_it_gives_the_same_record(tmp_path, text):
    files = {"clean": REPORT, "made": text}
    clean = run(tmp_path, "cp clean a.xml", files, report="a.xml").record

    assert clean.ran == 3
    assert run(tmp_path, "cp made b.xml", files, report="b.xml").record == clean


def test_a_report_may_be_a_folder(tmp_path):
    command = "mkdir -p out/unit; cp made out/unit/a.xml; echo passed > out/a.txt"

    assert run(tmp_path, command, {"made": REPORT}, report="out").record.ran == 3


@pytest.mark.parametrize(
    ("limit", "most", "words"), [("MAX_ELEMENTS", 15, "elements"), ("MAX_FILES", 1, "files")]
)
def test_the_limits_count_over_all_of_a_reports_files(tmp_path, monkeypatch, limit, most, words):
    monkeypatch.setattr(junit, limit, most)

    assert run(tmp_path, "cp made a.xml", {"made": REPORT}, report="*.xml").record.ran == 3
    record = run(tmp_path, "cp made a.xml; cp made b.xml", {}, report="*.xml").record
    assert f"over {most} {words}, the limit" in record.problem


TAP = {  # the output: how many tests ran, and which failed
    "1..2\nok 1 - adds\nnot ok 2 - rounds\n": (2, ["rounds"]),
    "TAP version 14\r\nok 1 - adds\r\nnot ok 2 - rounds\r\n1..2\r\n": (2, ["rounds"]),
    "1..2 # the cart\nok - adds\nnot ok - rounds\n": (2, ["rounds"]),
    "1..2\nok 1 - adds\nok 2 - rounds # SKIP later\n": (1, []),
    "1..2\nok 1 - adds\nnot ok 2 - rounds # TODO later\n": (1, []),
    "1..2\nok 1 - adds\n": (1, []),
    "1..2\nok 1 - adds\nBail out! No database.\n": (1, []),
    "1..1\nok 1 - adds\n1..2\nok 1 - a\nok 2 - b\n": (3, []),
    "1..0 # SKIP no database\n": (0, []),
}


@pytest.mark.parametrize("text", TAP)
def test_tap_counts_the_tests_that_ran_and_not_those_that_were_planned(tmp_path, text):
    record = run(tmp_path, "cat made", {"made": text}).record

    assert (record.ran, [case.name for case in record.cases]) == TAP[text]


BOMB = (
    '<!DOCTYPE a [<!ENTITY e0 "aaaaaaaaaa">'
    + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    + ']><testsuite><testcase name="&e9;"/></testsuite>'
)
BAD_REPORTS = {
    "missing": ("true", "", "is missing"),
    "a folder": ("mkdir junit.xml", "", "is missing"),
    "a pipe": ("mkfifo junit.xml", "", "is missing"),
    "empty": ("cp made junit.xml", "", "not JUnit XML"),
    "cut": ("cp made junit.xml", REPORT[:150], "cut short"),
    "not XML": ("cp made junit.xml", "All fine.", "not JUnit XML"),
    "other XML": ("cp made junit.xml", "<html/>", "not JUnit XML"),
    "an unknown encoding": (
        "cp made junit.xml",
        '<?xml version="1.0" encoding="nope"?><testsuite/>',
        "not JUnit",
    ),
    "nested without end": (
        "cp made junit.xml",
        "<testsuite>" * 5000 + "</testsuite>" * 5000,
        "over 100 levels",
    ),
    "an entity bomb": ("cp made junit.xml", BOMB, "in its DOCTYPE"),
    "a default for every element": (
        "cp made junit.xml",
        '<!DOCTYPE a [<!ATTLIST testcase name CDATA "x">]><testsuite><testcase/></testsuite>',
        "in its DOCTYPE",
    ),
    "huge": (f"truncate -s {reports.MAX_REPORT_BYTES + 1} junit.xml", "", "is over 50 MB"),
}


@pytest.mark.parametrize("name", BAD_REPORTS)
def test_a_bad_report_gives_a_reason_and_no_tests(tmp_path, name):
    command, content, reason = BAD_REPORTS[name]

    record = run(tmp_path, command, {"made": content}, report="junit.xml").record

    assert (record.cases, record.listed) == ((), False)
    assert reason in record.problem


def test_a_report_that_the_gate_did_not_write_is_not_read(tmp_path):
    assert "is missing" in run(tmp_path, "true", {"junit.xml": REPORT}, report="junit.xml").record.problem


@pytest.mark.parametrize("content", ["not json\n", "[1]\n", '{"file": 1}\n', "null\n"])
def test_a_damaged_report_of_a_runner_gives_a_reason(tmp_path, content):
    command = 'cp made "${PYTHONPATH%%:*}/reports/1.jsonl"'

    assert "damaged" in run(tmp_path, command, {"made": content}).record.problem


def test_with_no_report_the_log_gives_failures_and_a_count_though_the_exit_is_0(tmp_path):
    record = run(tmp_path, "python -E -m unittest; true", unittest_shop.files).record

    assert (record.listed, record.ran) == (False, 3)
    assert [case.short_name for case in record.cases] == ["test_quantity"]
