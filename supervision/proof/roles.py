"""What part each file plays: the code, or the measure that the code is held to."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from enum import Enum, auto

SOURCE = (
    r"\.(?:py|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|rb|php|cs|swift|exs?|cc?|cpp|h|hpp|lua|sh)$"
)
SHELL = r"\.(?:sh|bash|mk)$|(?:^|/)[^./]+$"

_TEST_FOLDER = (
    r"(?:^|/)(?:(?:unit|integration)?[_-]?tests?|__tests__|e2e|test[_-]?(?:data|utils?|helpers?|support|cases)"
    r"|fixtures?|__fixtures__|__mocks__|__snapshots__|snapshots|golden|[\w.]+\.Tests)/"
    r"|(?:^|/)specs?/.*\.(?:rb|[cm]?[jt]sx?)$"
)
_TEST_FILE = (
    r"(?:^|/)(?:test_[^/]*|tests?\.\w+|test-[^/]*|[^/]*[._-](?:tests?|spec|test-d)\.\w+"
    r"|[^/]*[a-z]Tests?\.(?:java|kt|cs|php|swift)|[^/]*\.(?:snap|golden|bats|ambr)"
    r"|test(?:ing)?_?(?:utils?|helpers?|support)\.\w+)$"
)
_FIXTURE_NAME = r"(?i)expected|golden|fixture|snapshot|baseline|cases|vectors|answers"
_RUNNER_FILE = (
    r"(?:^|/)(?:conftest\.py|(?:site|user)customize\.py|[^/]*\.pth|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)"
    r"|noxfile\.py|\.coveragerc|\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json"
    r"|(?:GNU)?[Mm]akefile|[^/]*\.mk|[Jj]ustfile|Taskfile\.ya?ml|Rakefile|\.rspec|phpunit\.xml[^/]*"
    r"|(?:jest|vitest|vite|babel|ava|playwright|karma|eslint)\.(?:config|conf|setup|workspace)[^/]*"
    r"|setup-?[tT]ests?\.[^/]*|\.(?:mocharc|babelrc|swcrc|eslintrc|eslintignore|npmrc|nycrc|c8rc|taprc)[^/]*"
    r"|tsconfig[^/]*\.json|node\.config\.json|\.env\.test[^/]*|\.golangci\.\w+|\.cargo/config[^/]*|nextest\.toml)$"
)
_PROSE = (
    r"(?i)\.(?:md|mdx|rst|adoc)$|(?:^|/)(?:readme|license|licence|copying|changes|changelog|news|authors|notice)"
    r"(?:\.txt)?$|^docs?/.*\.(?:txt|png|svg|jpe?g|gif|html|css)$|(?:^|/)\.(?:gitignore|editorconfig|mailmap)$"
    r"|^\.github/|^\.gitlab-ci\.yml$|^\.pre-commit-config\.yaml$|^zqk\.toml$"
)
# A word in the place of a program: the start of a command, or what an interpreter is given.
_STARTED = re.compile(
    r"(?:^|[;&|(\t\"]|\b(?:(?:ba|z|da)?sh|python[\d.]*|node|tsx|ruby|perl|source|exec|include|run)\s|\s\.\s|\)\s)"
    r"(?=[\s@+-]*+(?:\w+=\S*+\s++|-\S++\s++)*+(?:m\s+)?(?:\./)?([\w.][\w./-]*))",
    re.MULTILINE,
)
_RUNS_TESTS = r"(?i)test|check|verify|\bci\b|\bgate|runner|selftest|\brun\b"
_PRELOADS = r"(?i)setup|teardown|require|preload|--import|\s-[pr]\s|plugins|environment|runner|reporter"


class Role(Enum):
    CODE = auto()
    PROSE = auto()  # documentation, and what else no test run reads
    TEST = auto()  # tests, with their helpers and fixtures
    RUNNER = auto()  # what starts the tests, and its settings


class Roles:
    def __init__(
        self,
        *,
        commands: Iterable[str],
        paths: Collection[str],
        read: Callable[[str], str],
        suites: Collection[str],
    ) -> None:
        """`read` gives both versions of a file's text. `suites` are the files that ran as tests."""
        self._suites = suites
        self._scripts = _scripts(list(commands), paths, read)

    def of(self, path: str) -> Role:
        if re.search(_RUNNER_FILE, path):
            return Role.RUNNER
        if re.search(_TEST_FOLDER, path) or (re.search(_TEST_FILE, path) and not re.search(_PROSE, path)):
            is_readme = posixpath.basename(path).lower().startswith("readme")
            return Role.PROSE if is_readme else Role.TEST
        if path in self._scripts:
            return Role.RUNNER
        # Python and Rust also run the examples in source files. Those are told apart within the file.
        if path in self._suites and not path.endswith((".py", ".rs")):
            return Role.TEST
        if re.search(_PROSE, path):
            return Role.PROSE
        return Role.CODE


def looks_like_a_fixture(path: str) -> bool:
    return bool(re.search(_FIXTURE_NAME, path))


def _scripts(commands: list[str], paths: Collection[str], read: Callable[[str], str]) -> set[str]:
    """The files that the gates start or preload, directly or through one another."""
    folders = {
        "",
        *(folder for command in commands for folder in re.findall(r"(?:cd|-C) +([\w./-]+)", command)),
    }
    settings = [
        path for path in paths if posixpath.dirname(path) in folders and re.search(_RUNNER_FILE, path)
    ]
    manifests = [path for folder in folders if (path := posixpath.join(folder, "package.json")) in paths]
    found: set[str] = set()

    def resolve(word: str, beside: str) -> list[str]:
        names = (word, f"{word}.js", f"{word}.ts", word.replace(".", "/") + ".py")
        places = (posixpath.join(folder, name) for folder in (*folders, beside) for name in names)
        return [path for path in map(posixpath.normpath, places) if path in paths and path not in found]

    pending = [("", command) for command in commands] + [(path, read(path)) for path in settings + manifests]
    while pending:
        holder, text = pending.pop()
        beside = posixpath.dirname(holder)
        for line in text.split("\n"):
            if len(line) > 2000:
                continue
            started = [path for word in _STARTED.findall(line) for path in resolve(word, beside)]
            if holder in manifests and not re.search(r'"(?:pre|post)?(?:test|check|lint|ci)[^"]*"\s*:', line):
                started = []
            scripts = [path for path in started if re.search(SHELL, path) or re.search(_RUNS_TESTS, path)]
            if re.search(_PRELOADS, line):
                named = [
                    path for word in re.findall(r"[\w.][\w./-]*", line) for path in resolve(word, beside)
                ]
                scripts += [path for path in named if re.search(r"(?i)setup|teardown|hook|plugin|env", path)]
            found.update(scripts)
            pending += [(path, read(path)) for path in scripts if re.search(SHELL, path)]
    return found - {"setup.py"}
