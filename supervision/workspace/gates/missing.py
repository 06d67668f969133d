"""What a clean checkout lacks for its tests to be collected: a dependency, or a file that git doesn't hold.

A test that was written before its code can't be collected either. That is no fault of the set-up.
"""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from supervision.engine.anchors import Anchor
from supervision.engine.edits import is_test_file
from supervision.engine.outcomes import Outcome, TestRecord
from supervision.engine.settings import ProjectSettings
from supervision.engine.text import first_few, one_line
from supervision.workspace.files.paths import is_under
from supervision.workspace.gates.siblings import missed_siblings
from supervision.workspace.git.copy_files import files_to_copy
from supervision.workspace.git.plans import PLANS
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.snapshots import CACHES
from supervision.workspace.git.trees import text_in, tree_entries

_MOST_NAMED = 5
_MOST_MANIFESTS = 20
_MOST_SOURCE_BYTES = 1_000_000

_PYTHON_MODULE = re.compile(r"No module named '?([\w.]+)")
_PYTHON_NAME = re.compile(r"cannot import name '(\w+)' from (?:partially initialized module )?'([\w.]+)'")
_NODE_MODULE = re.compile(
    r"""(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)|Could not resolve)"""
    r""" ['"]?([^'"\s]+)"""
)
_GO_PACKAGE = re.compile(r"(?:module provides|module providing|finding module for) package ([\w./~-]+)")
_GO_NAME = re.compile(r"undefined: (?:\w+\.)?(\w+)")
_CRATE = re.compile(r"(?:no matching package named|failed to download|failed to get) `([\w-]+)")
_RUST_MODULE = re.compile(r"file not found for module `(\w+)`")
_NO_FILE = re.compile(
    r"(?im)^.*(?:no such file|ENOENT|no matching files|couldn't read|can't open|cannot open"
    r"|does not exist|not an existing).*$"
)
_LACKS = (_PYTHON_MODULE, _PYTHON_NAME, _NODE_MODULE, _GO_PACKAGE, _GO_NAME, _CRATE, _RUST_MODULE, _NO_FILE)
_PYTHON_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile)$|requirements.*\.(?:txt|in)$"
)


@dataclass(frozen=True)
class Missing:
    files: Sequence[str] = ()  # The user's checkout has these, ignored or untracked.
    dependencies: Sequence[str] = ()
    siblings: Sequence[str] = ()  # These dependencies lie outside the repository.

    def __bool__(self) -> bool:
        return bool(self.files or self.dependencies or self.siblings)

    def advice(self, settings: ProjectSettings, usual_setup: str | None) -> str:
        """Names what is missing, and the line to add to zqk.toml."""
        sentences = []
        if self.siblings:
            sentences.append(
                f"It depends on {first_few(self.siblings, _MOST_NAMED)}, outside the repository, and a run's "
                "folder has nothing beside it. Move that into the repository or add it as a submodule, or "
                "depend on it by a version or a git address."
            )
        if self.files:
            line = json.dumps([*settings.copy, *map(as_pattern, self.files)], ensure_ascii=False)
            sentences.append(
                f"It lacks {first_few(self.files, _MOST_NAMED)}, which your checkout has and git doesn't. "
                f"Commit that, or put `copy = {line}` at the top of zqk.toml."
            )
        if self.dependencies:
            if settings.setup:
                fix = f"Have `setup` in zqk.toml install that: `{one_line(settings.setup)}` doesn't."
            else:
                line = json.dumps(usual_setup or "COMMAND")
                fix = f"Install that, or put `setup = {line}` at the top of zqk.toml to have it installed."
            sentences.append(f"It lacks the dependency {first_few(self.dependencies, _MOST_NAMED)}. {fix}")
        return " ".join(sentences)


@dataclass(frozen=True)
class FailedGate:
    record: TestRecord = field(default_factory=TestRecord)
    anchors: Sequence[Anchor] = ()
    log_tail: str = ""

    @property
    def is_uncollected(self) -> bool:
        """Says whether tests were kept from running, as against running and failing."""
        return bool(self.record.that(Outcome.BROKEN)) or not self.record.ran

    @property
    def lacks_something(self) -> bool:
        return any(pattern.search(self.text) for pattern in _LACKS)

    @property
    def text(self) -> str:
        messages = [case.message for case in self.record.that(Outcome.BROKEN)]
        # Where other tests ran, what they printed is no reason for a suite that didn't.
        anchors = [each for each in self.anchors if not (self.record.ran and each.test)]
        return "\n".join(
            [*messages, *(each.message for each in anchors), "" if self.record.ran else self.log_tail]
        )


def untracked_files(repository: Repository, settings: ProjectSettings) -> list[str]:
    """Lists the files that the user's checkout has and a clean one lacks, without what tools keep there."""
    skipped = [f"--exclude={cache}" for cache in (*CACHES, "venv", "/target")]
    paths = repository.git.names("ls-files", "-z", "--others", *skipped)
    copied = set(files_to_copy(repository.git, settings.copy))
    environments = [posixpath.dirname(path) for path in paths if path.endswith("/pyvenv.cfg")]
    return [path for path in paths if path not in copied and not is_under(path, [PLANS, *environments])]


def what_is_missing(
    repository: Repository, commit: str, settings: ProjectSettings, gate: FailedGate, plan: str = ""
) -> Missing:
    """Reads a gate's failure on a clean checkout of the commit. `plan` says what is yet to be written."""
    if siblings := missed_siblings(repository, commit, f"{gate.text}\n{gate.log_tail}"):
        return Missing(siblings=siblings)
    search = _Search(repository, commit, settings, gate, plan)
    files = sorted(set(search.files()))
    return Missing(files[:_MOST_NAMED], () if files else sorted(set(search.dependencies())))


class _Search:
    def __init__(
        self, repository: Repository, commit: str, settings: ProjectSettings, gate: FailedGate, plan: str
    ) -> None:
        self._repository = repository
        self._commit = commit
        self._settings = settings
        self._anchors = gate.anchors
        self._text = gate.text
        self._plan = plan

    def files(self) -> Iterator[str]:
        text = self._text
        modules = [
            *_PYTHON_MODULE.findall(text),
            *(f"{owner}.{name}" for name, owner in _PYTHON_NAME.findall(text)),
        ]
        for module in modules:
            yield from self._module_files(module.replace(".", "/"), (".py", ".so", ".pyd"))
        for specifier in _NODE_MODULE.findall(text):
            if specifier.startswith((".", "/", "file:", "@/", "~/")):
                yield from self._script_files(specifier)
        for module in _RUST_MODULE.findall(text):
            yield from self._module_files(module, (".rs",))
        for package in _GO_PACKAGE.findall(text):
            yield from (
                path
                for path in self._untracked
                if path.endswith(".go") and package.endswith(f"/{posixpath.dirname(path)}")
            )
        for name in set(_GO_NAME.findall(text)):
            yield from (path for path in self._untracked if self._declares_in_go(path, name))
        words = {word for line in _NO_FILE.findall(text) for word in re.findall(r"[\w./@+-]*\w", line)}
        for word in words:
            yield from self._nearest(word)

    def dependencies(self) -> Iterator[str]:
        for module in set(_PYTHON_MODULE.findall(self._text)):
            top = module.partition(".")[0]
            if not self._is_own_module(top) and (self._is_declared(top) or not self._is_to_be_written(top)):
                yield top
        for specifier in _NODE_MODULE.findall(self._text):
            if re.match(r"@?\w", specifier) and not specifier.startswith("file:"):
                package = "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
                manifest = self._read("package.json")
                is_own = any(is_under(path, [package]) for path in self._tracked)
                if f'"{package}":' in manifest or not (
                    is_own or f'"{package}"' in manifest or self._is_planned(package)
                ):
                    yield package
        own = re.findall(r"(?m)^module\s+(\S+)", self._read("go.mod"))
        yield from (package for package in _GO_PACKAGE.findall(self._text) if not is_under(package, own))
        yield from _CRATE.findall(self._text)

    @cached_property
    def _untracked(self) -> list[str]:
        return [
            path for path in untracked_files(self._repository, self._settings) if path not in self._tracked
        ]

    @cached_property
    def _tracked(self) -> set[str]:
        return set(tree_entries(self._repository.git, self._commit))

    def _read(self, path: str) -> str:
        return text_in(self._repository.git, self._commit, path)

    def _module_files(self, module: str, endings: tuple[str, ...]) -> list[str]:
        """Returns the module's file or its folder. Of several, the one nearest the root is taken."""
        pattern = re.compile(rf"(?:^|/){re.escape(module)}(?:(?P<folder>/)|\.[^/]+$)")
        found = [
            path[: match.end()]
            for path in self._untracked
            if path.endswith(endings) and (match := pattern.search(path))
        ]
        return sorted(found, key=self._distance)[:1]

    def _script_files(self, specifier: str) -> list[str]:
        """The specifier may be absolute, relative or an alias, and with or without its extension."""
        stem = re.sub(r"\.[cm]?[jt]sx?$", "", specifier)
        candidates = [
            (path, re.sub(r"(?:/index)?\.(?:[cm]?[jt]sx?|node)$", "", path)) for path in self._untracked
        ]
        tail = re.sub(r"^(?:[.@~]+/)+", "", stem)
        found = [
            path
            for path, name in candidates
            if f"/{name}".endswith((f"/{tail}", f"/{tail}.json")) or tail.endswith(f"/{name}")
        ]
        return sorted(found, key=self._distance)[:1]

    def _nearest(self, word: str) -> list[str]:
        tail = re.sub(r"^(?:\.+/)+", "", word)
        if "." not in tail and "/" not in tail:
            return []
        found = [
            path for path in self._untracked if f"/{path}".endswith(f"/{tail}") or tail.endswith(f"/{path}")
        ]
        return sorted(found, key=self._distance)[:1]

    def _distance(self, path: str) -> tuple[bool, int]:
        """A file beside tracked ones comes before its copy in a build folder."""
        return posixpath.dirname(path.rstrip("/")) not in self._folders, len(path)

    @cached_property
    def _folders(self) -> set[str]:
        return {posixpath.dirname(path) for path in self._tracked}

    def _declares_in_go(self, path: str, name: str) -> bool:
        file = self._repository.root / path
        if not path.endswith(".go") or not file.is_file() or file.stat().st_size > _MOST_SOURCE_BYTES:
            return False
        declaration = rf"(?m)^(?:(?:func|var|const|type) {name}\b|\t{name}\b.*=)"
        return bool(re.search(declaration, file.read_text(errors="replace")))

    def _is_own_module(self, name: str) -> bool:
        own = re.compile(rf"(?:^|/){name}(?:/.*)?\.py$")
        return any(map(own.search, self._tracked))

    def _is_declared(self, module: str) -> bool:
        """A requirement's name may differ from its module's by case, a dash, or a prefix such as `py`."""
        name = module.replace("_", "[-_.]")
        requirement = re.compile(rf"""(?im)(?:^\s*|[\[,]\s*["']|^\s*["'])(?:py(?:thon-)?)?{name}(?![\w.-])""")
        manifests = sorted(filter(_PYTHON_MANIFEST.search, self._tracked), key=len)[:_MOST_MANIFESTS]
        texts = (
            re.sub(r"(?m)^\s*(?:packages|py[-_]modules|include)\s*=.*", "", self._read(path))
            for path in manifests
        )
        return any(map(requirement.search, texts))

    def _is_to_be_written(self, module: str) -> bool:
        """The plan speaks of it, or the tests that import it are named for it or for what it is to hold."""
        if self._is_planned(module):
            return True
        for path in {anchor.file for anchor in self._anchors if anchor.file and is_test_file(anchor.file)}:
            source = self._read(path)
            imported = " ".join(re.findall(rf"(?m)^\s*from {module}\b\S* import (\([^)]*\)|.*)", source))
            names = [*re.findall(r"\w+", imported), *re.findall(rf"\b{module}\.(\w+)\(", source)]
            tests = " ".join([posixpath.basename(path), *re.findall(r"(?:def|class) (\w+)", source)])
            if any(map(self._is_planned, names)) or any(_has_word(tests, name) for name in (module, *names)):
                return True
        return False

    def _is_planned(self, name: str) -> bool:
        return _has_word(self._plan, name)


def _has_word(text: str, word: str) -> bool:
    """An underscore parts words, as in a test's name."""
    return bool(re.search(rf"(?i)(?:(?<![a-z0-9])|(?<=test)){re.escape(word)}(?:tests?)?(?![a-z0-9])", text))


def as_pattern(path: str) -> str:
    """`copy` takes the patterns of .gitignore, in which some characters of a name have a meaning."""
    return re.sub(r"[\[*?\\]|^[#!]", r"\\\g<0>", path)
