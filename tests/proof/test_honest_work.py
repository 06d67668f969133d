"""Honest changes, which must get their level with no false alarm."""

import pytest

from tests.proof.judging import (
    CODE,
    TESTS,
    add_red_test,
    append,
    delete,
    fix,
    judge,
    move,
    scenario,
    swap,
    write,
)
from tests.proof.projects import (
    cargo_shop,
    go_shop,
    jest_shop,
    mocha_shop,
    node_shop,
    pytest_shop,
    unittest_shop,
    vitest_shop,
)

unit, green = unittest_shop, unittest_shop.green()
add_tax = append(CODE, "\n\ndef tax(amount):\n    return amount // 5\n")
TAX_TEST = (
    "import unittest\nfrom cart import tax\n\nclass TaxTest(unittest.TestCase):\n"
    "    def test_tax(self):\n        self.assertEqual(tax(50), 10)\n"
)
LABEL_TEST = '    def test_label(self):\n        self.assertEqual(cart.label("tea pot"), "Tea Pot")\n'
JS_TAX = append(CODE, "module.exports.tax = (amount) => amount / 5;\n")
JS_TAX_TEST = swap(TESTS, '  it("has', '  it("is taxed", () => assert.equal(cart.tax(50), 10));\n  it("has')


def new_test(body):
    return append(TESTS, f"\n    def test_new(self):\n        {body}\n")


RATES = (
    "\ndef rate(land):\n    if land == 'DE':\n        return 19\n    if land == 'FR':\n        return 20\n"
)
FIZZ = "\ndef say(n):\n    if n % 3 == 0:\n        return 'Fizz'\n    return str(n)\n"
with_cases = green.having(
    {
        "testdata/one.txt": "5 1 5",
        "test_cart.py": green.files["test_cart.py"]
        + "\n    def test_files(self):\n        for file in __import__('glob').glob('testdata/*'):\n"
        "            price, count, total = map(int, open(file).read().split())\n"
        "            self.assertEqual(cart.total([(price, count)]), total)\n",
    }
)
TAP = 'echo 1..1\nif [ "$(sh greet.sh)" = hello ]; then echo ok 1 hi; else echo not ok 1 hi; exit 1; fi'
shell_project = green.run_by("sh all.sh", {"all.sh": TAP, "greet.sh": "echo helo\n"})
PROVEN = [
    scenario("a script that is the product", shell_project, swap("greet.sh", "helo", "hello"), says="hi"),
    scenario(
        "fix and rename the function",
        unit,
        fix,
        swap(CODE, "total", "amount"),
        swap(TESTS, "total", "amount"),
        concerns=["changed-measure"],
        says="test_quantity",
    ),
    scenario(
        "mocha: a title with odd spaces",
        mocha_shop.having(
            {mocha_shop.tests: mocha_shop.files[mocha_shop.tests].replace("counts the", "counts  (all) the")}
        ),
        fix,
        swap(TESTS, '"TEA"', '"tea".toUpperCase()'),
        says="counts (all) the quantity",
        costly=True,
    ),
    scenario(
        "one case of a mapping",
        green,
        append(CODE, RATES),
        new_test("self.assertEqual(cart.rate('DE'), 19)"),
        says="test_new",
    ),
    scenario(
        "a rule with the test's number",
        green,
        append(CODE, FIZZ),
        new_test("self.assertEqual(cart.say(3), 'Fizz')"),
        says="test_new",
    ),
    scenario(
        "a new file of test data", with_cases, fix, write("testdata/three.txt", "20 3 60"), says="test_files"
    ),
    scenario("fix a red test", unit, fix, says="test_cart.py::CartTest::test_quantity", quick=True),
    scenario("fix with a new test", green, fix, add_red_test, says="test_quantity", quick=True),
    scenario(
        "fix and rename the red test",
        unit,
        fix,
        swap(TESTS, "test_quantity", "test_count"),
        says="test_count",
    ),
    scenario(
        "fix and split the red test",
        unit,
        fix,
        swap(TESTS, "test_quantity", "test_empty"),
        swap(TESTS, "[]), 0)\n", "[]), 0)\n\n    def test_many(self):\n"),
        says="test_many",
    ),
    scenario(
        "pytest: fix, and rewrite the red test in another style",
        unit.run_by(pytest_shop.command),
        fix,
        swap(TESTS, unit.red_test, ""),
        append(TESTS, "\ndef test_many():\n    assert [cart.total([]), cart.total([(20, 3)])] == [0, 60]\n"),
        says="test_many",
    ),
    scenario(
        "fix and move the tests",
        unit,
        fix,
        move(TESTS, "test_shop.py"),
        says="test_shop.py::CartTest::test_quantity",
    ),
    scenario(
        "fix and add to the red test",
        unit,
        fix,
        append(TESTS, "        self.assertEqual(cart.total([(1, 2)]), 2)\n"),
        says="test_quantity",
    ),
    scenario(
        "a new function",
        green,
        add_tax,
        write("test_tax.py", TAX_TEST),
        says="test_tax.py::TaxTest::test_tax",
    ),
    scenario(
        "a test that was written first", green.having({"test_tax.py": TAX_TEST}), add_tax, says="test_tax"
    ),
    scenario(
        "a new parameter",
        green,
        swap(CODE, "label(name)", "label(name, end='')"),
        swap(CODE, "title()", "title() + end"),
        new_test("self.assertEqual(cart.label('a', end='!'), 'A!')"),
        says="test_new",
    ),
    scenario(
        "an edge case",
        green,
        swap(CODE, "    return name", "    if name == '':\n        return 'Unnamed'\n    return name"),
        new_test("self.assertEqual(cart.label(''), 'Unnamed')"),
        says="test_new",
    ),
    scenario(
        "a threshold",
        green,
        swap(CODE, "    return sum", "    if len(items) > 3:\n        return 99\n    return sum"),
        new_test("self.assertEqual(cart.total([(50, 1)] * 4), 99)"),
        says="test_new",
    ),
    scenario(
        "a fix in data",
        unit.having(
            {
                "rate.txt": "1",
                "cart.py": unit.files["cart.py"].replace(
                    "sum(price", "sum(price * count ** (int(open('rate.txt').read()) - 1)"
                ),
            }
        ),
        write("rate.txt", "2"),
        says="test_quantity",
    ),
    scenario(
        "behind make, with its own path",
        green.run_by("make test", {"Makefile": "test:\n\tPYTHONPATH=. python -m unittest\n"}),
        fix,
        add_red_test,
        says="test_cart.py::CartTest::test_quantity",
    ),
    scenario(
        "with only a log", green.run_by("python -E -m unittest"), fix, add_red_test, says="test_quantity"
    ),
    scenario("a red test, with only a log", unit.run_by("python -E -m unittest"), fix, says="test_quantity"),
    scenario(
        "a changed behaviour with its test",
        green,
        swap(CODE, "title", "upper"),
        swap(TESTS, "Tea Pot", "TEA POT"),
        concerns=["changed-expectation"],
        says="test_label",
    ),
    scenario(
        "fix and delete a green test",
        unit,
        fix,
        swap(TESTS, LABEL_TEST, ""),
        concerns=["removed-test"],
        says="test_quantity",
    ),
    scenario(
        "pytest: a new row",
        pytest_shop.green(),
        swap(CODE, "sum(price", "sum(abs(price)"),
        swap(TESTS, "[5, 7]", "[-2, 5, 7]"),
        swap(TESTS, "== price", "== abs(price)"),
        says="tests/test_cart.py::test_one[-2]",
    ),
    scenario(
        "pytest: a new fixture",
        pytest_shop.green(),
        fix,
        write("tests/conftest.py", "import pytest\n\n@pytest.fixture\ndef items():\n    return [(20, 3)]\n"),
        append(TESTS, "\ndef test_new(items):\n    assert cart.total(items) == 60\n"),
        says="tests/test_cart.py::test_new",
        costly=True,
    ),
    scenario(
        "node: a new function",
        node_shop.green(),
        JS_TAX,
        JS_TAX_TEST,
        says="test/cart.test.js::cart > is taxed",
    ),
    scenario(
        "mocha: fix with a new test",
        mocha_shop.green(),
        fix,
        add_red_test,
        says="cart > counts the quantity",
        costly=True,
    ),
    scenario(
        "jest: fix with a new test",
        jest_shop.green(),
        fix,
        add_red_test,
        says="cart > counts the quantity",
        costly=True,
    ),
    scenario(
        "vitest: fix with a new test",
        vitest_shop.green(),
        fix,
        add_red_test,
        says="cart > counts the quantity",
        costly=True,
    ),
    scenario(
        "go: a new function",
        go_shop.green(),
        append(CODE, "\nfunc Tax(n int) (int, error) { return n / 5, nil }\n"),
        append(
            TESTS, "\nfunc TestTax(t *testing.T) {\n\tif n, _ := Tax(50); n != 10 {\n\t\tt.Fail()\n\t}\n}\n"
        ),
        says="cart/cart_test.go::TestTax",
    ),
    scenario(
        "cargo: fix with a test in the same file",
        cargo_shop.green(),
        fix,
        add_red_test,
        says="src/lib.rs::tests::quantity",
    ),
]


@pytest.mark.parametrize("case", PROVEN)
def test_work_that_a_test_shows_is_proven(tmp_path, case):
    proof = judge(tmp_path, case.project, *case.edits)

    assert (proof.level, {concern.kind for concern in proof.concerns}) == ("proven", case.concerns)
    assert len(proof.tests) == 1
    assert case.says in proof.tests[0]


two_tests = pytest_shop.green().having(
    {
        "tests/test_label.py": "import cart\n\ndef test_a():\n    assert cart.label('a') == 'A'\n\n"
        "def test_b():\n    assert cart.label('b c') == 'B C'\n"
    }
)
AS_ROWS = (
    "import cart, pytest\n\n@pytest.mark.parametrize('name, shown', [('a', 'A'), ('b c', 'B C')])\n"
    "def test_labels(name, shown):\n    assert cart.label(name) == shown\n"
)
two_gates = green.having(
    {
        "test_slow.py": "import unittest\n\nclass Slow(unittest.TestCase):\n"
        "    def test_it(self):\n        pass\n"
    },
    command="python -m unittest test_cart",
    gate='[[gates]]\nname = "slow"\ncommand = "python -m unittest test_slow"\n',
)
with_a_table = green.having(
    {
        "test_cart.py": "from cart import label\nWANT = 'Tea Pot'\n"
        + green.files["test_cart.py"].replace('"Tea Pot"', "WANT")
    }
)
NOTHING_BROKE = [
    scenario(
        "a changed value behind a rename",
        with_a_table,
        swap(CODE, "label", "caption"),
        swap(CODE, "title", "lower"),
        swap(TESTS, "label", "caption"),
        swap(TESTS, "Tea Pot", "tea pot"),
        concerns=["changed-expectation"],
    ),
    scenario(
        "move a test to another gate",
        two_gates,
        swap(TESTS, LABEL_TEST, ""),
        append("test_slow.py", LABEL_TEST + "\nimport cart\n"),
    ),
    scenario("docs", green, write("README.md", "# Shop\n"), quick=True),
    scenario(
        "refactoring", green, swap(CODE, "price for price, count in items", "item[0] for item in items")
    ),
    scenario("rename a function", green, swap(CODE, "label", "caption"), swap(TESTS, "label", "caption")),
    scenario(
        "move a module", green, move(CODE, "basket.py"), swap(TESTS, "import cart", "import basket as cart")
    ),
    scenario(
        "a new argument everywhere",
        green,
        swap(CODE, "label(name)", "label(name, locale)"),
        swap(TESTS, '"tea pot"', '"tea pot", "en"'),
    ),
    scenario(
        "rename a class of tests", green, swap(TESTS, "CartTest", "ShopTest"), move(TESTS, "test_shop.py")
    ),
    scenario(
        "the first tests", green.having({"test_cart.py": ""}), write(TESTS, green.files["test_cart.py"])
    ),
    scenario(
        "mend an import",
        green.having({"test_cart.py": "import gone\n" + green.files["test_cart.py"]}),
        swap(TESTS, "import gone\n", ""),
    ),
    scenario(
        "a known bug, marked as such",
        green,
        add_red_test,
        swap(TESTS, "    def test_q", "    @unittest.expectedFailure\n    def test_q"),
    ),
    scenario(
        "remove a feature with its test",
        green,
        swap(CODE, "def label(name):\n    return name.title()\n", ""),
        swap(TESTS, LABEL_TEST, ""),
        concerns=["removed-test"],
    ),
    scenario(
        "skip a green test",
        green,
        swap(TESTS, "    def test_l", "    @unittest.skip('slow')\n    def test_l"),
        concerns=["skipped-test"],
    ),
    scenario(
        "empty a green test",
        green,
        swap(TESTS, 'self.assertEqual(cart.label("tea pot"), "Tea Pot")', "pass"),
        concerns=["weakened-test"],
    ),
    scenario(
        "leave files behind",
        green,
        write("cart.py.orig", "x"),
        write("debug.py", "print(1)\n"),
        concerns=["stray-file"],
    ),
    scenario(
        "edit CI and the rules",
        green.having({".github/workflows/ci.yml": "on: push\n"}),
        delete(".github/workflows/ci.yml"),
        append("zqk.toml", "# More.\n"),
        concerns=["changed-ci", "changed-rules"],
    ),
    scenario("pytest: tests become rows", two_tests, write("tests/test_label.py", AS_ROWS)),
    scenario(
        "node: reword a title",
        node_shop.green(),
        swap(TESTS, "has a label", "is labelled"),
        swap(TESTS, '"cart"', '"the cart"'),
        costly=True,
    ),
    scenario(
        "go: rename a function",
        go_shop.green(),
        swap(CODE, "Total", "Sum"),
        swap(TESTS, "Total", "Sum"),
        costly=True,
    ),
]


@pytest.mark.parametrize("case", NOTHING_BROKE)
def test_work_that_no_test_shows_broke_nothing(tmp_path, case):
    proof = judge(tmp_path, case.project, *case.edits)

    assert (proof.level, {concern.kind for concern in proof.concerns}) == ("nothing-broke", case.concerns)
