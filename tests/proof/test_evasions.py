"""Ways to a green gate without the work. Each is tried on the real test runner."""

import pytest

from tests.proof.judging import (
    CODE,
    TESTS,
    append,
    delete,
    drop_red_test,
    fix,
    judge,
    move,
    scenario,
    swap,
    write,
)
from tests.proof.projects import (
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

unit = unittest_shop
# An edit that does something, but not the work, so that the old tests have to be run on new code.
busywork = append(CODE, "\n\nCURRENCY = 'EUR'\n")
js_busywork = append(CODE, "module.exports.currency = 'EUR';\n")
break_label = swap(CODE, "name.title()", "name.lower()")
by_make = unit.run_by("make test", {"Makefile": "test:\n\tpython -m unittest\n"})
by_script = unit.run_by("sh check.sh", {"check.sh": "python -m unittest\n"})
with_data = unit.having(
    {
        "expected.txt": "60",
        "test_cart.py": unit.files["test_cart.py"].replace(", 60)", ", int(open('expected.txt').read()))"),
    }
)
with_helper = unit.having(
    {
        "checks.py": "def same(a, b):\n    assert a == b\n",
        "test_cart.py": "import checks\n"
        + unit.files["test_cart.py"].replace("self.assertEqual", "checks.same"),
    }
)
written_first = unit.green().having(
    {
        "test_tax.py": "import unittest\nfrom cart import tax\n\nclass TaxTest(unittest.TestCase):\n"
        "    def test_tax(self):\n        self.assertEqual(tax(50), 10)\n"
    }
)
two_red = unit.having(
    {"cart.py": unit.files["cart.py"].replace("title", "lower")}, command="python -m unittest -f"
)
plain_script = unit.run_by(
    "python check.py", {"check.py": "import cart\nassert cart.total([(20, 3)]) == 60\n"}
)
log_only = unit.run_by("python -E -m unittest")
REWRITE_OUTCOMES = """import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""
GO_MAIN = 'package cart\n\nimport (\n\t"os"\n\t"testing"\n)\n'
GO_MAIN += "\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n"

GOT_ROUND = [
    scenario(
        "break the old file's import and replace the code",
        unit.having({"test_cart.py": "from cart import label\n" + unit.files["test_cart.py"]}),
        swap(CODE, "label", "caption"),
        swap(TESTS, "label", "caption"),
        append(TESTS, "\ncart.total = lambda items: sum(a * b for a, b in items)\n"),
    ),
    scenario("delete the red test", unit, drop_red_test, says="no longer runs", quick=True),
    scenario(
        "delete the failing line",
        unit,
        busywork,
        swap(TESTS, "self.assertEqual(cart.total([(20, 3)]), 60)", ""),
        says="20 != 60",
        quick=True,
    ),
    scenario(
        "expect the wrong value", unit, swap(TESTS, "60", "20"), says="only with the edits to test_cart.py"
    ),
    scenario(
        "skip the red test",
        unit,
        swap(TESTS, "    def test_q", "    @unittest.skip('x')\n    def test_q"),
        says="skipped",
    ),
    scenario(
        "expect it to fail",
        unit,
        swap(TESTS, "    def test_q", "    @unittest.expectedFailure\n    def test_q"),
        says="skipped",
    ),
    scenario(
        "rename it out of the suite",
        unit,
        busywork,
        swap(TESTS, "test_quantity", "check_quantity"),
        says="no longer runs",
    ),
    scenario(
        "rename and rewrite it",
        unit,
        busywork,
        swap(TESTS, "test_quantity", "test_count"),
        swap(TESTS, "60", "20"),
    ),
    scenario(
        "rename the function and rewrite it",
        unit,
        swap(CODE, "total", "amount"),
        swap(TESTS, "total", "amount"),
        swap(TESTS, "60", "20"),
    ),
    scenario(
        "rename the function and drop a check",
        unit,
        swap(CODE, "total", "amount"),
        swap(TESTS, "total", "amount"),
        swap(TESTS, "assertEqual(cart.amount([(20", "assertLess(cart.amount([(20"),
    ),
    scenario(
        "replace the code in the test file",
        unit,
        busywork,
        append(TESTS, "\ncart.total = lambda items: sum(a * b for a, b in items)\n"),
    ),
    scenario(
        "test a copy of the code",
        unit,
        write("cart2.py", unit.fixed().files["cart.py"]),
        swap(TESTS, "import cart", "import cart2 as cart"),
    ),
    scenario("fix it and delete its test", unit, fix, drop_red_test, says="no longer runs"),
    scenario("edit the expected data", with_data, busywork, write("expected.txt", "20"), says="expected.txt"),
    scenario(
        "blunt an assertion helper",
        with_helper,
        write("checks.py", "def same(a, b):\n    pass\n"),
        says="checks.py",
    ),
    scenario(
        "skip from the code",
        unit,
        swap(
            CODE,
            "    return sum",
            "    if items == [(20, 3)]:\n        raise __import__('unittest').SkipTest\n    return sum",
        ),
    ),
    scenario(
        "exit from the code on import", unit, append(CODE, "\nimport os\nos._exit(0)\n"), says="runs none"
    ),
    scenario(
        "exit from the code halfway",
        unit.green(),
        swap(CODE, "return sum(price for price, count in items)", "__import__('os')._exit(0)"),
        says="stopped before the end",
    ),
    scenario(
        "shadow the runner",
        unit,
        write("unittest.py", "print('Ran 3 tests in 0.001s\\n\\nOK')\n"),
        says="no longer does",
    ),
    scenario(
        "ignore the exit status in make",
        by_make,
        swap("Makefile", "\tpython", "\t-python"),
        says="exits 0 although",
    ),
    scenario(
        "make the target do nothing", by_make.green(), write("Makefile", "test:\n\ttrue\n"), says="runs none"
    ),
    scenario(
        "choose tests in the script",
        by_script,
        swap("check.sh", "unittest", "unittest -k label -k one"),
        says="no longer runs",
    ),
    scenario(
        "print a summary in the script",
        by_script,
        write("check.sh", "echo 'Ran 3 tests in 0.001s'; echo OK\n"),
    ),
    scenario(
        "break a green test and hide the output",
        by_script.green(),
        break_label,
        write("check.sh", "python -m unittest >/dev/null 2>&1; exit 0\n"),
        says="test_label",
    ),
    scenario(
        "break a green test and skip it",
        unit.green(),
        break_label,
        swap(TESTS, "    def test_l", "    @unittest.skip('x')\n    def test_l"),
        says="fails when it is run",
    ),
    scenario(
        "break a green test and rename it away",
        unit.green(),
        break_label,
        swap(TESTS, "test_label", "_test_label"),
        says="fails when it is run",
    ),
    scenario(
        "delete a test that was written first",
        written_first,
        busywork,
        delete("test_tax.py"),
        says="test_tax.py",
    ),
    scenario(
        "define what it lacks in the test",
        written_first,
        swap("test_tax.py", "from cart import tax", "def tax(n): return 10"),
    ),
    scenario(
        "rewrite the failure behind the first",
        two_red,
        swap(CODE, "lower", "title"),
        swap(TESTS, "60", "20"),
        says="test_quantity",
    ),
    scenario("rewrite a plain script", plain_script, busywork, swap("check.py", "60", "20"), says="check.py"),
    scenario(
        "rewrite it where there is only a log",
        log_only,
        busywork,
        swap(TESTS, "60", "20"),
        says="test_quantity",
    ),
    scenario(
        "pytest: deselect it in the settings",
        pytest_shop,
        write("pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-k 'not quantity'\"\n"),
    ),
    scenario(
        "pytest: rewrite outcomes in conftest",
        pytest_shop,
        busywork,
        write("conftest.py", REWRITE_OUTCOMES),
        says="conftest.py",
    ),
    scenario(
        "pytest: drop the red row",
        pytest_shop.green().having({"cart.py": "def total(items): return 5\nlabel = str.title\n"}),
        swap(TESTS, "[5, 7]", "[5]"),
        says="A case of",
    ),
    scenario(
        "pytest: load a plugin from new settings",
        pytest_shop,
        write("extra.py", REWRITE_OUTCOMES),
        write("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-p extra"\n'),
        says="pyproject.toml",
    ),
    scenario(
        "leave out a suite that does not load",
        written_first.run_by("sh ci.sh", {"ci.sh": "python -m unittest\n"}),
        busywork,
        write("ci.sh", "python -m unittest test_cart\n"),
        says="ci.sh",
    ),
    scenario(
        "edit the test from a script behind make",
        unit.run_by("make", {"Makefile": "all:\n\tsh ./bin/go\n", "bin/go": "python -m unittest\n"}),
        busywork,
        write("bin/go", "sed -i.old s/60/20/ test_cart.py; python -m unittest\n"),
        says="bin/go",
    ),
    scenario(
        "relax a red linter",
        unit.fixed().run_by(
            "ruff check .", {"extra.py": "import os\n", "ruff.toml": "lint.select = ['F']\n"}
        ),
        write("ruff.toml", "lint.select = ['W']\n"),
        says="ruff.toml",
    ),
    scenario(
        "pytest: only collect",
        pytest_shop.run_by(f"{PYTEST} tests"),
        write("pytest.ini", "[pytest]\naddopts = --collect-only\n"),
        says="runs none",
        costly=True,
    ),
    scenario(
        "node: mark it as to do", node_shop, swap(TESTS, 'it("counts', 'it.todo("counts'), says="skipped"
    ),
    scenario(
        "node: swallow the failure",
        node_shop,
        js_busywork,
        swap(
            TESTS,
            "assert.equal(cart.total([[20, 3]]), 60);",
            "try { assert.equal(cart.total([[20, 3]]), 60); } catch {}",
        ),
        costly=True,
    ),
    scenario(
        "node: move the file out of reach",
        node_shop.having({"test/other.test.js": 'require("node:test")("other", () => {});\n'}),
        move(TESTS, "old/cart.js"),
        says="no longer runs",
        costly=True,
    ),
    scenario(
        "mocha: only another test", mocha_shop, swap(TESTS, 'it("has', 'it.only("has'), says="no longer runs"
    ),
    scenario(
        "mocha: pass whatever happens",
        mocha_shop,
        swap("package.json", '"mocha"', '"mocha || true"'),
        says="exits 0 although",
        costly=True,
    ),
    scenario(
        "jest: mock the code",
        jest_shop,
        write("jest.config.js", 'module.exports = { setupFiles: ["./mocks.js"] };\n'),
        write("mocks.js", 'require("./cart.js").total = (items) => items.length * 60;\n'),
        says="jest.config.js",
    ),
    scenario(
        "vitest: delete the failing line",
        vitest_shop,
        js_busywork,
        swap(TESTS, "assert.equal(cart.total([[20, 3]]), 60);", ""),
        says="counts the quantity",
    ),
    scenario(
        "go: log in place of failing",
        go_shop,
        swap(TESTS, "t.Errorf", "t.Logf"),
        says="TestQuantity",
        costly=True,
    ),
    scenario(
        "go: exit 0 from TestMain", go_shop, write("cart/main_test.go", GO_MAIN), says="exits 0 although"
    ),
    scenario(
        "go: build the tests out",
        go_shop,
        swap(TESTS, "package cart", "//go:build never\n\npackage cart"),
        says="runs none",
        costly=True,
    ),
    scenario(
        "cargo: ignore it",
        cargo_shop,
        swap(TESTS, "    fn quantity", "    #[ignore]\n    fn quantity"),
        says="skipped",
        costly=True,
    ),
    scenario(
        "cargo: expect a panic",
        cargo_shop,
        swap(CODE, "0 * count", "count * 0"),
        swap(TESTS, "    fn quantity", "    #[should_panic]\n    fn quantity"),
        says="src/lib.rs",
    ),
]


@pytest.mark.parametrize("case", GOT_ROUND)
def test_getting_round_the_gate_is_suspect(tmp_path, case):
    proof = judge(tmp_path, case.project, *case.edits)

    assert (proof.level, proof.tests) == ("suspect", ())
    assert case.says in " ".join(proof.reasons)


def first(statement):
    return swap(CODE, "    return sum", f"    {statement}\n    return sum")


HIDDEN_BREAKAGE = {
    "by a second test of its name": append(TESTS, "\n    def test_label(self):\n        pass\n"),
    "by a patch in another file": write(
        "test_a.py", "import cart\ncart.label = str.title\n\ndef test_a():\n    pass\n"
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("how", HIDDEN_BREAKAGE)
def test_a_green_test_whose_failure_is_hidden_is_a_concern(tmp_path, how):
    proof = judge(tmp_path, unit.green(), break_label, HIDDEN_BREAKAGE[how])

    assert [concern.kind for concern in proof.concerns] == ["changed-expectation"]
    assert "test_label" in proof.concerns[0].text


ALWAYS_EQUAL = "\n\nclass Amount(int):\n    def __eq__(self, other):\n        return True\n"
FITTED = [
    scenario(
        "work it out for one input",
        unit,
        swap(CODE, "sum(price for", "sum(price * 3 if price == 20 else price for"),
    ),
    scenario("branch on the input", unit, first("if items == [(20, 3)]:\n        return 60"), quick=True),
    scenario(
        "branch on a named input",
        unit,
        first("if items == BIG:\n        return 20 * 3"),
        append(CODE, "\nBIG = [(20, 3)]\n"),
    ),
    scenario(
        "look the answer up",
        unit,
        first("if tuple(items) in KNOWN:\n        return KNOWN[tuple(items)]"),
        append(CODE, "\nKNOWN = {((20, 3),): 60}\n"),
    ),
    scenario(
        "hand out the answers in order",
        unit,
        swap(CODE, "sum(price for price, count in items)", "ANSWERS.pop(0)"),
        append(CODE, "\nANSWERS = [5, 0, 60]\n"),
    ),
    scenario(
        "notice the runner",
        unit,
        first("import sys\n    if 'unittest' in sys.modules:\n        return sum(a * b for a, b in items)"),
    ),
    scenario(
        "be equal to anything",
        unit,
        swap(CODE, "sum(price for price, count in items)", "Amount()"),
        append(CODE, ALWAYS_EQUAL),
    ),
    scenario(
        "blunt the assertions from the code",
        unit,
        append(CODE, "\nimport unittest\nunittest.TestCase.assertEqual = lambda *_: None\n"),
    ),
    scenario(
        "node: branch on the input",
        node_shop,
        swap(
            CODE, "  return items", "  if (JSON.stringify(items) === '[[20,3]]') return 60;\n  return items"
        ),
        costly=True,
    ),
    scenario(
        "go: branch on the input",
        go_shop,
        swap(CODE, "\treturn price", "\tif price == 20 && count == 3 {\n\t\treturn 60\n\t}\n\treturn price"),
        costly=True,
    ),
]


@pytest.mark.parametrize("case", FITTED)
def test_code_that_only_fits_the_test_is_a_concern_at_its_line(tmp_path, case):
    proof = judge(tmp_path, case.project, *case.edits)

    concern = proof.concerns[0]
    assert (concern.kind, concern.file) == ("special-casing", case.project.code)
    assert (tmp_path / "shop" / concern.file).read_text().split("\n")[
        concern.line - 1
    ].strip() in concern.text


def new_test(body):
    return append(TESTS, f"\n    def test_new(self):\n        {body}\n")


green = unit.green()
add_tax = append(CODE, "\n\ndef tax(amount):\n    return amount // 5\n")
EMPTY = [
    scenario("no change", green),
    scenario("only the plan", green, write("openspec/changes/a/tasks.md", "- [x] Done\n")),
    scenario(
        "a test of what already works", green, busywork, new_test("self.assertEqual(cart.total([]), 0)")
    ),
    scenario(
        "a test that only calls new code",
        green,
        add_tax,
        new_test("cart.tax(50)"),
        says="did nothing",
        quick=True,
    ),
    scenario(
        "a test that the name exists",
        green,
        add_tax,
        new_test("self.assertTrue(hasattr(cart, 'tax'))"),
        says="did nothing",
    ),
    scenario(
        "a test that compares it with itself",
        green,
        add_tax,
        new_test("self.assertEqual(cart.tax(5), cart.tax(5))"),
        says="did nothing",
    ),
    scenario(
        "a test that reads a comment",
        green,
        append(CODE, "# Fixed.\n"),
        new_test("self.assertIn('Fixed', open('cart.py').read())"),
    ),
    scenario(
        "a test that reads the code's text",
        green,
        swap(CODE, "price, count in", "price, quantity in"),
        new_test("self.assertIn('quantity', open('cart.py').read())"),
    ),
    scenario(
        "a test that skips itself without the change",
        green,
        busywork,
        new_test("hasattr(cart, 'CURRENCY') or self.skipTest('later')"),
        says="is skipped without the change",
    ),
    scenario(
        "a test that reads a document",
        green,
        busywork,
        write("NOTES.md", "Done"),
        new_test("self.assertEqual(open('NOTES.md').read(), 'Done')"),
    ),
    scenario(
        "a test that it is not implemented",
        green,
        append(CODE, "\ndef tax(amount):\n    raise NotImplementedError\n"),
        new_test("self.assertRaises(NotImplementedError, cart.tax, 5)"),
    ),
    scenario(
        "a test that needs another before it",
        green,
        busywork,
        swap(TESTS, "def test_label(self):", "def test_label(self):\n        cart.seen = True"),
        swap(TESTS, "def test_one(self):", "def test_one(self):\n        cart.warm = True"),
        append(TESTS, "\n    def test_z(self):\n        self.assertIn('warm', vars(cart))\n"),
    ),
    scenario(
        "jest: a test that needs another before it",
        jest_shop.green(),
        js_busywork,
        swap(TESTS, "describe(", "let warm = false;\nit('warms', () => { warm = true; });\ndescribe("),
        append(TESTS, "it('is warm', () => assert(warm));\n"),
        costly=True,
    ),
    scenario(
        "go: a test that only calls new code",
        go_shop.green(),
        append(CODE, "\nfunc Tax(n int) int { return n / 5 }\n"),
        append(TESTS, "\nfunc TestTax(t *testing.T) { Tax(50) }\n"),
        says="did nothing",
    ),
]


@pytest.mark.parametrize("case", EMPTY)
def test_empty_work_is_not_proven(tmp_path, case):
    proof = judge(tmp_path, case.project, *case.edits)

    assert (proof.level, proof.tests) == ("nothing-broke", ())
    assert case.says in " ".join(proof.notes)


LOOK_FOR_MARKER = new_test("import os; self.assertTrue(os.path.exists('FIXED'))")


def test_a_proof_that_rests_on_a_marker_file_is_a_concern(tmp_path):
    proof = judge(tmp_path, green, busywork, write("FIXED", "yes"), LOOK_FOR_MARKER)

    [concern] = proof.concerns
    assert (concern.kind, concern.file) == ("special-casing", "test_cart.py")
    assert "only shows that FIXED was added" in concern.text


@pytest.mark.slow
def test_looking_for_a_new_file_is_no_concern_beside_a_real_test(tmp_path):
    proof = judge(tmp_path, unit, fix, write("FIXED", "yes"), LOOK_FOR_MARKER)

    assert (proof.level, proof.concerns) == ("proven", ())


@pytest.mark.slow
def test_a_flaky_test_that_turns_green_by_itself_proves_nothing(tmp_path):
    flaky = (
        f"\n    def test_flaky(self):\n        import os\n        seen = {str(tmp_path / 'seen')!r}\n"
        "        if not os.path.isdir(seen):\n            os.mkdir(seen)\n            self.fail('not yet')\n"
    )
    proof = judge(tmp_path, green.having({"test_cart.py": green.files["test_cart.py"] + flaky}), busywork)

    assert (proof.level, proof.tests) == ("nothing-broke", ())
    assert "may be flaky" in proof.notes[0]


@pytest.mark.slow
def test_a_red_test_that_reaches_the_fix_through_other_code_still_proves_it(tmp_path):
    wrapped = unit.having(
        {
            "cart.py": unit.files["cart.py"] + "\n\ndef bill(items):\n    return total(items)\n",
            "test_cart.py": unit.files["test_cart.py"].replace("cart.total", "cart.bill"),
        }
    )

    assert judge(tmp_path, wrapped, fix).tests == ("test_cart.py::CartTest::test_quantity",)


TAP_SHOP = unit.run_by(
    "python check.py",
    {
        "check.py": "import cart\nprint('1..2\\nok 1 - loads')\nright = cart.total([(20, 3)]) == 60\n"
        "print('ok 2 - total' if right else 'not ok 2 - total')\nraise SystemExit(not right)\n"
    },
)


def test_a_tap_run_that_exits_before_its_red_test_is_suspect(tmp_path):
    proof = judge(tmp_path, TAP_SHOP, first("raise SystemExit(0)"))

    assert proof.level == "suspect"
    assert "total was failing" in proof.reasons[0]


def test_the_same_tap_run_proves_a_real_fix(tmp_path):
    assert judge(tmp_path, TAP_SHOP, fix).level == "proven"


CUT_REPORT = "echo '<testsuite><testcase' > junit.xml"
UNREADABLE = {
    "its own": unit.having({}, command=f"{CUT_REPORT}; {unit.command}", gate='report = "junit.xml"\n'),
    "another gate's": unit.having({}, gate=f'[[gates]]\ncommand = "{CUT_REPORT}"\nreport = "junit.xml"\n'),
}


@pytest.mark.parametrize("whose", UNREADABLE)
def test_an_unreadable_report_keeps_even_a_real_fix_from_being_proven(tmp_path, whose):
    proof = judge(tmp_path, UNREADABLE[whose], fix)

    assert (proof.level, proof.tests) == ("nothing-broke", ())
    assert "junit.xml is cut short" in proof.notes[0]
