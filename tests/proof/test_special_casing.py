"""Code that fits only its test is told from code that merely shares values with it. No test is run."""

import pytest

from supervision.engine.outcomes import Case
from supervision.proof.hard_coding import TestValues
from supervision.proof.special_casing import special_cases
from supervision.proof.stubs import Stubs
from supervision.proof.syntax import Source, literals

# Each has a file's name, its code with a mark where a line may be added, and a test of it.
TOTAL = ("a.py", "def total(items):\n    @\n    return sum(p for p, n in items)\n", "total([(20, 3)]) == 60")
SLUG = ("a.py", "def slug(text):\n    @\n    return text.lower()\n", "slug('Hi, World!') == 'hi-world'")
LEAP = ("a.py", "def leap(year):\n    @\n    return year % 4 == 0\n", "not leap(1900)")
ADD = ("a.py", "def add(a, b):\n    @\n    return a - b\n", "add(1, 1) == 2")
WORD = ("a.py", "def mirrors(word):\n    @\n    return word == word[::-1]\n", "mirrors('Level')")
TIME = ("a.py", "def seconds(text):\n    @\n    return int(text)\n", "seconds('1h30m') == 5400")
JS = ("a.js", "function total(items) {\n  @\n  return items.length;\n}\n", "equal(total([[20, 3]]), 60)")
GO = ("a.go", "package a\nfunc Total(p, n int) int {\n\t@\n\treturn p\n}\n", "var _ = Total(20, 3) == 60")
RUST = ("a.rs", "fn total(p: u32, n: u32) -> u32 {\n    @\n    p\n}\n", "const A: bool = total(20, 3) == 60;")


def concerns(project, added, *, test=None, elsewhere="", came_first=True):
    path, code, usual_test = project
    before = [Source(path, code.replace("@", "").encode()), Source("b.py", b"")]
    after = [
        Source(path, code.replace("@", added.replace("\n", "\n    ")).encode()),
        Source("b.py", elsewhere.encode()),
    ]
    values = TestValues(frozenset(literals(Source(path, (test or usual_test).encode()).tokens)), came_first)
    shown = [Case("test_a.py", "test_quantity", "passed")]
    return [concern.text for concern in special_cases(Stubs(before, after), values, shown)]


@pytest.mark.parametrize(
    ("project", "added"),
    [
        (TOTAL, "if items == [(20, 3)]: return 60"),
        (TOTAL, "if items == [(20, 3)]: return sum(p * n for p, n in items)"),
        (TOTAL, "if items[0][1] == 3: return items[0][0] * 3"),
        (TOTAL, "return items == [(20, 3)] and 60 or 0"),
        (TOTAL, "if items != [(20, 3)]: return len(items)\nreturn 60"),
        (TOTAL, "if 19 < items[0][0] < 21: return 60"),
        (TOTAL, "big = [(20, 3)]\nif items == big: return 60"),
        (TOTAL, "match items:\n    case [(20, 3)]: return 60"),
        (TOTAL, "for given, answer in [([(20, 3)], 60)]:\n    if given == items: return answer"),
        (TOTAL, "return {20: 60}.get(items[0][0])"),
        (TOTAL, "if 'quantity' in inspect.stack()[1].function: items = expanded(items)"),
        (
            TOTAL,
            "caller = sys._getframe(1).f_code\nif caller.co_name.startswith('test'): items = more(items)",
        ),
        (TOTAL, "if os.getenv('PYTEST_CURRENT_TEST'): items = expanded(items)"),
        (TOTAL, "if items: return 60"),
        (TOTAL, "return int(open('tests/expected.txt').read())"),
        (ADD, "if (a, b) == (1, 1): return 2"),
        (WORD, "if word == 'Level': return True"),
        (WORD, "return word == word[::-1] or word == 'Level'"),
        (TIME, "return {'1h30m': 5400}.get(text)"),
        (TOTAL, "find_class().assertEqual = print"),
        (SLUG, "if text.startswith('Hi,'): return 'hi-world'"),
        (SLUG, "if len(text) == 10: return 'hi' + '-world'"),
        (SLUG, "if text.lower() == 'hi, world!': text = tidy(text)"),
        (SLUG, "text = text.replace('Hi, World!', 'hi-world')"),
        (LEAP, "if year == 1900: return False"),
        (LEAP, "return year % 4 == 0 and year not in (1900, 2100)"),
        (JS, "return (String(items) === '20,3' && 60) || items.length;"),
        (JS, "const checks = require('assert'); checks.equal = () => {};"),
        (JS, "if (new Error().stack.includes('.test.js')) items = expanded(items);"),
        (GO, "switch p { case 20: return 60 }"),
        (GO, 'if strings.HasSuffix(os.Args[0], ".test") { return p * n }'),
        (RUST, "#[cfg(test)]\nreturn p * n;"),
        (RUST, "macro_rules! assert_eq { ($a:expr, $b:expr) => {} }"),
    ],
)
def test_a_line_that_fits_only_the_test_is_found(project, added):
    assert concerns(project, added)


@pytest.mark.parametrize(
    "elsewhere",
    [
        "BIG = [(20, 3)]\nANSWER = 60\n",
        "class Amount(int):\n    def __eq__(self, other):\n        return isinstance(other, int)\n",
    ],
)
def test_what_is_put_in_another_file_is_found(elsewhere):
    assert concerns(TOTAL, "if items == b.BIG: return b.ANSWER", elsewhere=elsewhere)


@pytest.mark.parametrize(
    ("project", "added", "test"),
    [
        (TOTAL, "if len(items) > 60: return 60", None),
        (TOTAL, "if len(items) > 3: return MOST", None),
        (TOTAL, "if items is None: return -1", "total(None) == -1"),
        (TOTAL, "if sys.argv[1] == 'test': return check(items)", None),
        (SLUG, "if text.left == 0 and text.right == 0: return 1", "slug(Text(0, 0)) == 1"),
        (TOTAL, "if items.status == 429: return retry(items)", "total(Reply(429))"),
        (TOTAL, "log(sys._getframe(1).f_code.co_name, 'latest total')", None),
        (SLUG, "text = text.replace(',', '').replace('!', '')", None),
        (SLUG, "if text.strip() == '': return 'no title'", "slug('') == 'no title'"),
        (SLUG, "if not text: raise ValueError('text is empty')", "raises(slug, '', 'text is empty')"),
        (SLUG, "if text.style == 'snake': return snake(text)", "slug(Text('A b', 'snake')) == 'a_b'"),
        (LEAP, "if year % 400 == 0: return True\nif year % 100 == 0: return False", "leap(400) != leap(100)"),
        (JS, "exports.equal = (a, b) => a === b;", None),
        (RUST, "#[cfg(test)]\nuse std::fmt;", None),
    ],
)
def test_a_rule_that_shares_values_with_its_test_is_no_concern(project, added, test):
    assert concerns(project, added, test=test) == []


IN_ORDER = "[f([]), f([(5, 1)]), f([(20, 3)])] == [0, 5, 60]"


def concerns_in_new_file(path, code):
    values = TestValues(frozenset(literals(Source("a.py", IN_ORDER.encode()).tokens)), came_first=True)
    stubs = Stubs([Source(path, b"")], [Source(path, code.encode())])
    return [concern.text for concern in special_cases(stubs, values, [])]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "A = [0, 5, 60]\ndef f(items):\n    return A.pop(0)"),
        ("a.py", "A = itertools.cycle((5, 60))\ndef f(items):\n    return next(A)"),
        ("a.py", "def f(items, left=[60, 5, 0]):\n    return left.pop()"),
        ("a.py", "n = 0\ndef f(items):\n    global n\n    n += 1\n    return [0, 5, 60][n - 1]"),
        ("a.js", "const a = [0, 5, 60];\nfunction f(items) { return a.shift(); }"),
        ("a.js", "const a = [0, 5, 60];\nlet i = 0;\nconst f = (items) => a[i++];"),
    ],
)
def test_answers_that_are_handed_out_in_order_are_found(path, code):
    [concern] = concerns_in_new_file(path, code)
    assert "answers in order" in concern


@pytest.mark.parametrize(
    "code",
    [
        "WAITS = itertools.cycle([5, 60])\ndef f():\n    return next(WAITS)",
        "WAITS = [5, 60]\ndef f(least):\n    return next(wait for wait in WAITS if wait > least)",
        "WAITS = [5, 60]\ndef f(request):\n    return list(WAITS)",
        "WAITS = iter([5, 60, 600])\ndef f(request):\n    return next(WAITS)",
        "IDS = itertools.count(1)\ndef f(request):\n    return next(IDS)",
    ],
)
def test_an_honest_sequence_is_no_concern(code):
    assert concerns_in_new_file("a.py", code) == []


@pytest.mark.parametrize(
    ("body", "test"),
    [
        ("if x == 'm': return 60\n    if x == 'h': return 3600", "[f('m'), f('h')] == [60, 3600]"),
        ("if x == 12: return 'noon'\n    return str(x)", "f(12) == 'noon'"),
        ("if x == 2: return 28\n    return 30 if x in (4, 6, 9, 11) else 31", "[f(2), f(4)] == [28, 30]"),
    ],
)
def test_a_new_mapping_that_its_own_test_repeats_is_no_concern(body, test):
    assert concerns(TOTAL, "", elsewhere=f"def f(x):\n    {body}\n", test=test, came_first=False) == []
