"""Which kind of code a task calls for, and which file of a repository shows that kind best."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, islice
from posixpath import dirname, normpath

from supervision.engine.exemplar_categories import Category

MOST_CANDIDATES = 40  # files read for one category
_EXCERPT_LINES, _EXCERPT_CHARACTERS = 30, 1100
_NAMED, _ENTRY = 2.5, 1  # what a path earns. Being in the main language adds less than the gap between them
_TASK_CHARACTERS = 8000  # a task says early on what it is about

_SOURCE_FILE = re.compile(r"\.(py|go|[cm]?[jt]s|[jt]sx|vue|svelte|rs|java|kt|rb|php|cs)$")
_NEVER_SHOWN = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed)?|node_modules|third[_-]?party|site-packages|\.?venv|__generated__|generated"
    r"|\.?secrets?|\.ssh|\.aws)/"
    r"|^(?:dist|build|built|target|out)/"
    r"|(?:\.min|\.bundle|\.pb|_pb2|_pb2_grpc|[._]gen|[._]generated|\.d)\.\w+$"
    r"|(?:^|/)(?:\.env[^/]*|\.netrc|\.npmrc|\.pypirc|id_(?:rsa|dsa|ecdsa|ed25519)"
    r"|(?:[^/]*[._-])?(?:secrets?|credentials?)(?:\.[^/]*)?)$"
    r"|\.(?:env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate|lock)$",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"do not edit|@generated|(?:auto-?|automatically |code )generated\b", re.IGNORECASE)
_ASSIGNED_SECRET = re.compile(
    r"""(?:secret|password|token|api_?key)\w{0,20}['"]? *:?[:=] *['"](?=[^'"\s]*\d)[^'"\s]{12,}['"]""",
    re.IGNORECASE,
)
_TEST_WORDS = frozenset({"test", "tests", "spec", "specs"})
_SIDE_WORDS = frozenset(
    {"example", "examples", "docs", "legacy", "deprecated"}
    | {"fixtures", "testdata", "mock", "mocks", "testutil", "testing", "conftest"}
)
_ENTRY_WORDS = frozenset({"main", "app", "server", "index"})  # small projects keep everything in these
_DEFINITION = re.compile(
    r"\s{0,4}(?:@|#\[|(?:export |pub |async |default )*(?:def|class|func|fn|function|impl|public) )"
    r"|(?:export )?(?:type \w|(?:const|var) \w+ = (?!require))"
    r"|(?:module\.exports|describe|test|it|app|router)\b"
)
_REMARK = re.compile(
    r'''^[ \t]*+(?:(?:#(?!\[)|//).*|/\*(?s:.{,4000}?)\*/)|(?:\A|(?<=:\n))[ \t]*+r?"""(?s:.*?)"""''',
    re.MULTILINE,
)
_PREAMBLE = re.compile(
    r"\s*(?:import\b|from \S+ import|use |package |#(?!\[)|//|/?\*|.*\brequire\(|\"\S+\"$)"
)


@dataclass(frozen=True)
class Exemplar:
    category: str
    path: str
    first_line: int
    last_line: int
    excerpt: str
    declared: bool


def called_for(
    categories: Sequence[Category], task_text: str, failing_files: Sequence[str]
) -> list[Category]:
    """Those that fit the task or where it fails: the declared ones first, and then the best fit first."""
    task = _spaced(task_text[:_TASK_CHARACTERS])
    fits = {
        category: _task_fit(task, category.keywords) + any(_holds(category, path) for path in failing_files)
        for category in categories
    }
    return sorted(filter(fits.get, categories), key=lambda one: (not one.paths, one.is_tests, -fits[one]))


def _holds(category: Category, path: str) -> bool:
    """Whether the file is named for this kind or lies beside its exemplar. Any task can fail a test."""
    words = category.path_words or _words(category.name)
    folders = {dirname(normpath(declared)) for declared in category.paths} - {""}
    return not category.is_tests and (dirname(path) in folders or not words.isdisjoint(_words(path)))


def _task_fit(task: str, keywords: Iterable[str]) -> int:
    """How many of the keywords the task uses, as whole words, in the singular or the plural."""
    return sum(_mentions(task, _spaced(keyword).strip()) for keyword in set(keywords))


def _spaced(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.casefold())
    return f" {' '.join(words)} "


def _mentions(task: str, keyword: str) -> bool:
    if not keyword.isascii():  # Chinese and Japanese put no spaces between words
        return keyword in task
    return bool(keyword) and any(f" {keyword}{ending} " in task for ending in ("", "s", "es"))


def may_be_shown(path: str) -> bool:
    """Whether the path is not that of a secret, or of code that this project's people didn't write."""
    return not _NEVER_SHOWN.search(path)


def _is_handwritten(text: str) -> bool:
    head = text[:2000]
    return "\0" not in text and not _GENERATED.search(head[:600]) and len(head) < 250 * (head.count("\n") + 1)


def assigns_secret(text: str) -> bool:
    return bool(_ASSIGNED_SECRET.search(text))


def candidates(category: Category, paths: Sequence[str]) -> list[tuple[str, float]]:
    """The files worth reading, each with what its path alone earns it, the likeliest first."""
    sources = [(path, found[1]) for path in paths if (found := _SOURCE_FILE.search(path))]
    share = Counter(suffix for _, suffix in sources)
    scored = [
        (path, score + 0.9 * share[suffix] / len(sources))
        for path, suffix in sources
        if (score := _path_score(category, path)) is not None
    ]
    scored.sort(key=lambda pair: (-pair[1], pair[0].count("/"), pair[0]))
    return list(islice((pair for pair in scored if may_be_shown(pair[0])), MOST_CANDIDATES))


def _path_score(category: Category, path: str) -> float | None:
    folder, _, name = path.rpartition("/")
    in_folder, in_name = _words(folder), _words(name)
    is_test = not (_TEST_WORDS.isdisjoint(in_folder) and _TEST_WORDS.isdisjoint(in_name))
    if is_test != category.is_tests or not _SIDE_WORDS.isdisjoint(in_folder | in_name):
        return None
    if is_test and name.endswith((".py", ".go")) and _TEST_WORDS.isdisjoint(in_name):
        return None  # a helper: in these languages only a file's own name makes it a test
    named = sum(not category.path_words.isdisjoint(words) for words in (in_name, in_folder))
    if category.is_tests or named:
        return _NAMED + 0.5 * (named == 2)
    return 0 if _ENTRY_WORDS.isdisjoint(in_name) else _ENTRY


@lru_cache(maxsize=8192)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))


def file_score(category: Category, path_score: float, text: str) -> float | None:
    """None where the file is no good match. The less its path says, the more its code must."""
    code = _without_remarks(text)
    proofs, hints = _count(category.proofs, code), _count(category.hints, code)
    if path_score >= _NAMED:
        is_match = (proofs and proofs + hints >= 2) or (hints >= 4 and not category.is_tests)
    else:
        is_match = proofs >= (1 if path_score >= _ENTRY else 2) and proofs + hints >= 3
    if not is_match or not _is_handwritten(text):
        return None
    is_readable = 20 <= text.count("\n") <= 250
    return path_score + min(proofs, 2) + min(hints, 3) * 0.4 + is_readable


def _without_remarks(text: str) -> str:
    """Documentation shows code that the file doesn't hold. Every line keeps its number."""
    return _REMARK.sub(lambda remark: "\n" * remark[0].count("\n"), text)


def _count(signs: Sequence[str], code: str) -> int:
    return sum(sign in code and bool(_from_word_start(sign).search(code)) for sign in signs)


@cache
def _from_word_start(sign: str) -> re.Pattern[str]:
    return re.compile((r"\b" if sign[0].islower() else "") + re.escape(sign))


def quote(category: Category, path: str, text: str) -> Exemplar | None:
    """None where the file has nothing to show: it is empty, binary, or on one long line."""
    lines = text.rstrip().split("\n")
    shown = _excerpt_range(lines, category)
    if not shown or "\0" in text:
        return None
    excerpt = "\n".join(lines[shown.start : shown.stop])
    return Exemplar(category.name, path, shown.start + 1, shown.stop, excerpt, bool(category.paths))


def _excerpt_range(lines: Sequence[str], category: Category) -> range:
    """A short file whole, else from the definition that shows the most of the category, and soonest."""
    whole = _window(lines, 0)
    if len(whole) == len(lines):
        return whole
    code = _without_remarks("\n".join(lines)).split("\n")
    past_preamble = (index for index, line in enumerate(code) if line.strip() and not _PREAMBLE.match(line))
    windows = [_window(lines, start) for start in [*_definitions(code)] or [next(past_preamble, 0)]]

    def richness(window: range) -> float:
        stretches = ("\n".join(code[window.start : window.stop][:length]) for length in (1, 5, 15, None))
        signs = sum(2 * _count(category.proofs, text) + _count(category.hints, text) for text in stretches)
        return signs * (0.6 if lines[window.start].startswith((" ", "\t")) else 1)

    return max(windows, key=richness)


def _definitions(code: Sequence[str]) -> Iterator[int]:
    """The line on which each starts, which is that of its first decorator."""
    is_decorated = False
    for index, line in enumerate(code):
        if _DEFINITION.match(line):
            if not is_decorated:
                yield index
            is_decorated = line.lstrip().startswith(("@", "#["))


def _window(lines: Sequence[str], start: int) -> range:
    sizes = accumulate(len(line) + 1 for line in lines[start : start + _EXCERPT_LINES])
    stop = start + sum(size <= _EXCERPT_CHARACTERS for size in sizes)
    while stop > start and not lines[stop - 1].strip():
        stop -= 1
    return range(start, stop)
