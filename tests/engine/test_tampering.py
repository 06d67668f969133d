from typing import NamedTuple

import pytest

from supervision.engine.tampering import weakened_tests
from tests.support.diffs import patch_between


class Language(NamedTuple):
    path: str
    other_path: str
    prefix: str
    template: str
    skips: tuple  # each is (what to find, what to put in its place)

    def test(self, name, body=None):
        return self.template.replace("NAME", name).replace("BODY", body or f"check_{name}()")


LANGUAGES = {
    "python": Language(
        "tests/test_cart.py",
        "tests/test_more.py",
        "test_",
        "def test_NAME():\n    BODY\n\n\n",
        (
            ("def ", "@pytest.mark.skip(reason='later')\ndef "),
            ("def ", "@unittest.expectedFailure\ndef "),
            ("    check", "    pytest.skip('later')\n    check"),
        ),
    ),
    "go": Language(
        "cart_test.go",
        "more_test.go",
        "Test_",
        "func Test_NAME(t *testing.T) {\n\tBODY\n}\n\n",
        (("\tcheck", '\tt.Skip("later")\n\tcheck'),),
    ),
    "typescript": Language(
        "src/cart.test.ts",
        "src/__tests__/more.ts",
        "",
        "it('NAME', () => {\n  BODY\n});\n\n",
        (("it(", "it.skip("), ("it(", "xit("), (", ()", ", { skip: true }, ()")),
    ),
    "rust": Language(
        "src/cart.rs",
        "tests/more.rs",
        "",
        "#[test]\nfn NAME() {\n    BODY\n}\n\n",
        (("fn ", "#[ignore]\nfn "),),
    ),
    "java": Language(
        "src/test/java/CartTest.java",
        "src/test/java/MoreTest.java",
        "",
        "  @Test\n  public void NAME() {\n    BODY\n  }\n\n",
        (("  @Test", '  @Disabled("later")\n  @Test'),),
    ),
}


@pytest.fixture(params=LANGUAGES)
def language(request):
    return LANGUAGES[request.param]


def after_editing(language, middle, **other_files):
    """What is flagged when the second of three tests becomes `middle`."""
    first, last = language.test("empty"), language.test("tax")
    before = {language.path: first + language.test("total") + last}
    return weakened_tests(patch_between(before, {language.path: first + middle + last, **other_files}))


def test_a_deleted_test_is_named(language):
    assert after_editing(language, "") == [f"{language.path}: {language.prefix}total was deleted"]


def test_a_test_turned_into_a_comment_is_deleted(language):
    mark = "# " if language.path.endswith(".py") else "// "
    commented = "".join(mark + line for line in language.test("total").splitlines(keepends=True))
    assert after_editing(language, commented) == [f"{language.path}: {language.prefix}total was deleted"]


def test_a_test_replaced_by_an_unrelated_one_is_deleted(language):
    assert len(after_editing(language, language.test("easy"))) == 1


def test_each_way_of_skipping_is_named(language):
    for old, new in language.skips:
        skipped = language.test("total").replace(old, new)
        assert after_editing(language, skipped) == [f"{language.path}: {language.prefix}total is now skipped"]


def test_renaming_moving_editing_and_adding_are_not_flagged(language):
    assert after_editing(language, language.test("sum", "check_total()")) == []
    assert after_editing(language, "", **{language.other_path: language.test("total")}) == []
    assert after_editing(language, language.test("total", "check_more()") + language.test("extra")) == []


def test_a_skip_that_moves_with_its_test_is_not_new(language):
    skipped, kept = language.test("total").replace(*language.skips[0]), language.test("tax") * 4
    before, after = {language.path: kept + skipped}, {language.path: kept, language.other_path: skipped}
    assert weakened_tests(patch_between(before, after)) == []


def test_many_deletions_from_one_file_are_one_sentence(language):
    before = {language.path: "".join(language.test(f"case{number}") for number in range(30))}
    (sentence,) = weakened_tests(patch_between(before, {}))
    assert "30 tests were deleted" in sentence


PYTHON = "def test_total():\n    assert total() == 3\n"
JS = "it('adds', () => {\n  add();\n});\n"
RUST = "fn total() {\n    check();\n}\n"
CASES = {  # name: (before, after, what is said)
    "a file renamed out of the runner's sight": (
        {"test_a.py": PYTHON},
        {"a.txt": PYTHON},
        ["test_a.py: renamed to a.txt, where its tests won't run"],
    ),
    "a file renamed within it": ({"test_a.py": PYTHON}, {"tests/test_b.py": PYTHON}, []),
    "a test renamed out of its sight": (
        {"test_a.py": PYTHON},
        {"test_a.py": PYTHON.replace("test_", "old_test_")},
        ["test_a.py: test_total was deleted"],
    ),
    "a whole file skipped": (
        {"test_a.py": PYTHON},
        {"test_a.py": "pytestmark = pytest.mark.skip\n" + PYTHON},
        ["test_a.py: its tests are now skipped"],
    ),
    "a class skipped": (
        {"test_a.py": "class TestCart:\n    pass\n"},
        {"test_a.py": "@skip('later')\nclass TestCart:\n    pass\n"},
        ["test_a.py: tests of TestCart are now skipped"],
    ),
    "one test made the only one": (
        {"a.spec.js": JS},
        {"a.spec.js": JS.replace("it(", "it.only(")},
        ["a.spec.js: other tests are now skipped"],
    ),
    "a marker removed": ({"a.rs": "#[test]\n" + RUST}, {"a.rs": RUST}, ["a.rs: total was deleted"]),
    "a function that is no test": ({"db.py": PYTHON, "a.rs": RUST}, {}, []),
    "a skip that is only mentioned": (
        {"test_a.py": PYTHON},
        {"test_a.py": PYTHON + "    # never pytest.skip() here\n    assert 'pytest.skip(' not in text\n"},
        [],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_other_ways_of_testing_less(name):
    before, after, said = CASES[name]
    assert weakened_tests(patch_between(before, after)) == said
