"""What part each file plays: the code, its tests, what runs them, or prose."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import Enum, auto

SOURCE = (
    r"\.(?:py|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|rb|php|cs|swift|exs?|cc?|cpp|h|hpp|lua|sh)$"
)
_SHELL = r"\.(?:sh|bash|mk)$|(?:^|/)[^./]+$"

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
_NAMED_FOR_TESTS = r"(?i)test|check|verify|\bci\b|\bgate|runner|selftest|\brun\b"
_NAMED_FOR_SET_UP = r"(?i)setup|teardown|hook|plugin|env"
_STARTS_A_RUNNER = (
    r"pytest|unittest|\b(?:tox|jest|vitest|mocha|rspec|bats)\b|(?:\w |--)(?:test|check)\b(?! -)|\btests?/"
)
_TEST_SCRIPT = r'"(?:pre|post)?(?:test|check|lint|ci)[^"]*"\s*:'
_LONGEST_LINE = 2000
_PRELOADS = r"(?i)setup|teardown|require|preload|--import|\s-[pr]\s|plugins|environment|runner|reporter"


class FileRole(Enum):
    CODE = auto()
    PROSE = auto()  # documentation, and what else no test run reads
    TEST = auto()  # tests, with their helpers and fixtures
    RUNNER = auto()  # what starts the tests, and its settings


class FileRoles:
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
        self._scripts = _Scripts(list(commands), paths, read).find()

    def of(self, path: str) -> FileRole:
        if re.search(_RUNNER_FILE, path):
            return FileRole.RUNNER
        if re.search(_TEST_FOLDER, path) or (re.search(_TEST_FILE, path) and not re.search(_PROSE, path)):
            is_readme = posixpath.basename(path).lower().startswith("readme")
            return FileRole.PROSE if is_readme else FileRole.TEST
        if path in self._scripts:
            return FileRole.RUNNER
        # Python and Rust also run the examples in source files. Those are told apart within the file.
        if path in self._suites and not path.endswith((".py", ".rs")):
            return FileRole.TEST
        if re.search(_PROSE, path):
            return FileRole.PROSE
        return FileRole.CODE


def looks_like_a_fixture(path: str) -> bool:
    return bool(re.search(_FIXTURE_NAME, path))


class _Scripts:
    """Finds the files that the gates start or preload, directly or through one another."""

    def __init__(self, commands: list[str], paths: Collection[str], read: Callable[[str], str]) -> None:
        self._commands = commands
        self._paths = paths
        self._read = read
        entered = (re.findall(r"(?:cd|-C) +([\w./-]+)", command) for command in commands)
        self._folders = {""}.union(*entered)

    def find(self) -> set[str]:
        settings = [
            path
            for path in self._paths
            if posixpath.dirname(path) in self._folders
            and (re.search(_RUNNER_FILE, path) or posixpath.basename(path) == "package.json")
        ]
        pending = [("", command) for command in self._commands]
        pending += [(path, self._read(path)) for path in settings]
        found: set[str] = set()
        while pending:
            holder, text = pending.pop()
            for line in (line for line in text.split("\n") if len(line) < _LONGEST_LINE):
                new = {*self._started(holder, line), *self._preloaded(holder, line)} - found
                found |= new
                pending += [(path, self._read(path)) for path in new if re.search(_SHELL, path)]
        return found - {"setup.py"}

    def _started(self, holder: str, line: str) -> Iterator[str]:
        """A program that a test script starts may be the very thing under test, so it must be about tests."""
        if holder.endswith("package.json") and not re.search(_TEST_SCRIPT, line):
            return
        is_the_gate_itself = not holder and not re.search(r"\$\(|`|[^|]\|[^|]", line)
        for path in self._resolve(_STARTED.findall(line), holder):
            is_shell = re.search(_SHELL, path)
            runs_tests = is_shell and (is_the_gate_itself or re.search(_STARTS_A_RUNNER, self._read(path)))
            if runs_tests or re.search(_NAMED_FOR_TESTS, path):
                yield path

    def _preloaded(self, holder: str, line: str) -> list[str]:
        words = re.findall(r"[\w.][\w./-]*", line) if re.search(_PRELOADS, line) else []
        return [path for path in self._resolve(words, holder) if re.search(_NAMED_FOR_SET_UP, path)]

    def _resolve(self, words: Iterable[str], holder: str) -> Iterator[str]:
        for word in words:
            for folder in {*self._folders, posixpath.dirname(holder)}:
                for name in (word, f"{word}.js", f"{word}.ts", word.replace(".", "/") + ".py"):
                    if (path := posixpath.normpath(posixpath.join(folder, name))) in self._paths:
                        yield path
