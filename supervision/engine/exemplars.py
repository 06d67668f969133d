"""Which kind of code a task calls for, and which file of a repository shows that kind best."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice

from supervision.engine.exemplar_categories import Category

MOST_CANDIDATES = 40  # files read for one category
_EXCERPT_LINES, _EXCERPT_CHARACTERS = 30, 1100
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
_TEST_WORDS = frozenset({"test", "tests", "spec", "specs", "conftest"})
_SIDE_WORDS = frozenset(
    {"example", "examples", "docs", "legacy", "deprecated"}
    | {"fixtures", "testdata", "mock", "mocks", "testutil", "testing", "conftest"}
)
_ENTRY_WORDS = frozenset({"main", "app", "server", "index"})  # small projects keep everything in these
_DEFINITION = re.compile(
    r"(?:@|#\[|(?:export |pub |public |async |default )*(?:def|class|func|fn|function|impl|type)\b"
    r"|(?:export )?(?:const|var) \w+ = (?!require)|(?:module\.exports|describe|test|it|app|router)\b)"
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
    """Whether the file is code of this kind, or a test of it. A failing test is no call for more tests."""
    words = category.path_words or _words(category.name)
    return not category.is_tests and not words.isdisjoint(_words(path))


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
        (path, score + share[suffix] / len(sources))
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
    named = 2 * bool(in_name & category.path_words) + 2 * bool(in_folder & category.path_words)
    return min(named, 3) or 0.5 * bool(in_name & _ENTRY_WORDS)


@lru_cache(maxsize=8192)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))


def file_score(category: Category, path_score: float, text: str) -> float | None:
    """None where the file is no good match. A name alone proves nothing, and neither does one stray sign."""
    signs = sum(sign in text for sign in category.signs)
    is_named = path_score >= 2
    if signs < (2 if is_named else 3) or not _is_handwritten(text):
        return None
    lines = text.count("\n")
    readable = 1 if 20 <= lines <= 250 else 0
    return path_score + min(signs, 5) * 0.75 + readable


def quote(category: Category, path: str, text: str) -> Exemplar | None:
    """None where the file has nothing to show: it is empty, binary, or on one long line."""
    lines = text.rstrip().split("\n")
    shown = _excerpt_range(lines, category.signs)
    if not shown or "\0" in text:
        return None
    excerpt = "\n".join(lines[shown.start : shown.stop])
    return Exemplar(category.name, path, shown.start + 1, shown.stop, excerpt, bool(category.paths))


def _excerpt_range(lines: Sequence[str], signs: Sequence[str]) -> range:
    """The lines to show: a short file whole, else from the definition that has the most signs below it."""
    whole = _window(lines, 0)
    if len(whole) == len(lines):
        return whole
    starts = [
        index
        for index, line in enumerate(lines)
        if _DEFINITION.match(line) and not (index and lines[index - 1].startswith(("@", "#[")))
    ]
    past_preamble = (index for index, line in enumerate(lines) if line.strip() and not _PREAMBLE.match(line))
    windows = [_window(lines, start) for start in starts or [next(past_preamble, 0)]]

    def richness(window: range) -> int:
        text = "\n".join(lines[window.start : window.stop])
        opening = text[: len(text) // 2]
        return sum((sign in text) + (sign in opening) for sign in signs)

    return max(windows, key=richness)


def _window(lines: Sequence[str], start: int) -> range:
    sizes = accumulate(len(line) + 1 for line in lines[start : start + _EXCERPT_LINES])
    stop = start + sum(size <= _EXCERPT_CHARACTERS for size in sizes)
    while stop > start and not lines[stop - 1].strip():
        stop -= 1
    return range(start, stop)
