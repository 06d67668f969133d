"""A change split into code and tests, and the trees that mix one side's code with the other's tests."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from supervision.proof import inline_tests, manifests
from supervision.proof.definitions import definitions
from supervision.proof.outline import outline
from supervision.proof.roles import SOURCE, FileRole, FileRoles, looks_like_a_fixture
from supervision.proof.stubs import Stubs
from supervision.proof.syntax import ASSERTION, Source
from supervision.workspace.config.project_settings import SETTINGS_FILE
from supervision.workspace.git.command import Git
from supervision.workspace.git.objects import Entries, id_in, read_blob, size_of, tree_of
from supervision.workspace.git.plans import PLANS
from supervision.workspace.git.trees import differences, graft, tree_entries

_MOST_PARSED_FILES = 500
_MOST_PARSED_BYTES = 1_000_000
_PLAIN_FILE = "100"  # the start of its mode, unlike a link's or a submodule's


class Side:
    """The base or the tip."""

    def __init__(self, git: Git, revision: str, entries: Entries) -> None:
        self.tree = tree_of(git, revision)
        self.entries = entries
        self._git = git
        self._sources: dict[str, Source] = {}

    def source(self, path: str) -> Source:
        """Empty where there is no such file, or it is too large to parse."""
        if path not in self._sources:
            self._sources[path] = Source(path, self._content(path))
        return self._sources[path]

    def _content(self, path: str) -> bytes:
        if not self.entries.get(path, "").startswith(_PLAIN_FILE):
            return b""
        blob = id_in(self.entries[path])
        return b"" if size_of(self._git, blob) > _MOST_PARSED_BYTES else read_blob(self._git, blob)

    def files_that_mention(self, text: str) -> list[str]:
        found = self._git.run("grep", "-lIzF", "-e", text, self.tree, "--", ok=None).output
        return [name.partition(":")[2] for name in found.split("\0") if name]


class Change:
    def __init__(
        self, git: Git, base: str, tip: str, *, commands: Iterable[str], suites: Collection[str]
    ) -> None:
        self.git = git
        changes = differences(git, base, tip)
        on_base = tree_entries(git, base)
        on_tip = {**on_base, **{path: entry for path, (_, entry) in changes.items()}}
        self.base = Side(git, base, on_base)
        self.tip = Side(git, tip, {path: entry for path, entry in on_tip.items() if entry})
        every_path = set(on_tip)
        self.all_paths = sorted(changes)
        self.paths = [path for path in self.all_paths if not path.startswith(f"{PLANS}/")]
        self.suites = suites
        self._roles = FileRoles(commands=commands, paths=every_path, read=self._both_texts, suites=suites)
        self.parsed = set([path for path in self.paths if re.search(SOURCE, path)][:_MOST_PARSED_FILES])
        self.roles = {path: self._role(path) for path in self.paths}

    def with_role(self, *roles: FileRole) -> list[str]:
        return [path for path in self.paths if self.roles[path] in roles]

    def is_modified(self, path: str) -> bool:
        return path in self.base.entries and path in self.tip.entries

    def _both_texts(self, path: str) -> str:
        is_same = self.base.entries.get(path) == self.tip.entries.get(path)
        sides = [self.tip] if is_same else [self.base, self.tip]
        return "\n".join(side.source(path).content.decode(errors="replace") for side in sides)

    def _role(self, path: str) -> FileRole:
        role = self._roles.of(path)
        if role is not FileRole.CODE:
            return role
        if path not in self.parsed:
            return FileRole.TEST if looks_like_a_fixture(path) and not self.is_used_by_code(path) else role
        sources = [self.base.source(path), self.tip.source(path)]
        if path.endswith(".py") and path in self.suites and any(map(_has_test_functions, sources)):
            return FileRole.TEST
        is_a_table = looks_like_a_fixture(path) and holds_only_values(sources[0])
        if (is_a_table or _only_asserts(sources[0])) and not self.is_used_by_code(path):
            return FileRole.TEST
        return role

    def is_used_by_code(self, path: str) -> bool:
        return any(re.search(SOURCE, user) for user in self._users(path, FileRole.CODE))

    def is_used_by_tests(self, path: str) -> bool:
        return bool(self._users(path, FileRole.TEST))

    def _users(self, path: str, role: FileRole) -> list[str]:
        """The base's files that name it, as a module or as a file."""
        name = posixpath.basename(path)
        name = posixpath.splitext(name)[0] if re.search(SOURCE, name) else name
        return [
            user
            for user in self.base.files_that_mention(name)
            if user != path and self._roles.of(user) is role
        ]

    @cached_property
    def with_inline_tests(self) -> list[str]:
        """The source files in which tests changed."""
        paths = [
            path for path in self.with_role(FileRole.CODE) if path in self.parsed and self._runs_inline(path)
        ]
        return [path for path in paths if _inline(self.base.source(path)) != _inline(self.tip.source(path))]

    def _runs_inline(self, path: str) -> bool:
        return path.endswith(".rs") or path in self.suites

    @cached_property
    def changed_code(self) -> list[str]:
        """The files whose change is more than comments, layout, inline tests and test settings."""
        return [path for path in self.with_role(FileRole.CODE) if self._changes_behaviour(path)]

    def _changes_behaviour(self, path: str) -> bool:
        before, after = self.base.entries.get(path, ""), self.tip.entries.get(path, "")
        if manifests.is_manifest(path) and self._can_be_mixed(path):
            return self._mixed(path, self.tip, self.base) != self.base.source(path).content
        if before[:6] != after[:6] or path not in self.parsed:
            return True
        old, new = (inline_tests.without_tests(side.source(path)) for side in (self.base, self.tip))
        return not old.tokens or old.tokens != new.tokens

    @cached_property
    def changed_runners(self) -> list[str]:
        changed_manifests = [
            path
            for path in self.with_role(FileRole.CODE)
            if manifests.is_manifest(path)
            and self._can_be_mixed(path)
            and self._mixed(path, self.tip, self.base) != self.tip.source(path).content
        ]
        return self.with_role(FileRole.RUNNER) + changed_manifests

    @cached_property
    def changed_test_files(self) -> list[str]:
        """These hold tests, their helpers and data, or what runs them."""
        return sorted([*self.with_role(FileRole.TEST), *self.with_inline_tests, *self.changed_runners])

    @cached_property
    def old_tests_on_new_code(self) -> str:
        return self._tree(self.tip, self.base, self.changed_test_files)

    @cached_property
    def old_runners_on_new_code(self) -> str:
        return self._tree(self.tip, self.base, self.changed_runners)

    @cached_property
    def new_tests_on_old_code(self) -> str:
        """It has the new documents too, so that a test which reads one doesn't pass for showing the code."""
        documents = [path for path in self.with_role(FileRole.PROSE) if path != SETTINGS_FILE]
        return self._tree(self.base, self.tip, [*self.changed_test_files, *documents])

    @cached_property
    def stubs(self) -> Stubs:
        paths = [path for path in self.changed_code if path in self.parsed]
        return Stubs([self.base.source(path) for path in paths], [self.tip.source(path) for path in paths])

    def tip_with(self, files: Mapping[str, bytes]) -> str:
        entries = {path: self._stored(self.tip, path, content) for path, content in files.items()}
        return graft(self.git, self.tip.tree, entries, files)

    def _tree(self, code: Side, tests: Side, paths: Iterable[str]) -> str:
        """The tree of `code`, with the tests and test settings in each path as the other side has it."""
        entries = dict(tests.entries)
        taken = []
        for path in paths:
            if self.roles[path] is not FileRole.CODE:
                taken.append(path)
            elif self._can_be_mixed(path):
                entries.pop(path, None)
                content = self._mixed(path, code, tests)
                if content.strip() or (path in code.entries and path in tests.entries):
                    entries[path] = self._stored(code, path, content)
                taken.append(path)
        return graft(self.git, code.tree, entries, taken) if taken else code.tree

    def _can_be_mixed(self, path: str) -> bool:
        is_readable = all(side.source(path).content for side in (self.base, self.tip))
        return is_readable or manifests.may_be_only_test_settings(path)

    def _mixed(self, path: str, code: Side, tests: Side) -> bytes:
        if manifests.is_manifest(path):
            return manifests.with_test_settings_of(
                path, code.source(path).content, tests.source(path).content
            )
        return inline_tests.with_tests_of(code.source(path), tests.source(path))

    def _stored(self, side: Side, path: str, content: bytes) -> str:
        blob = self.git("hash-object", "-w", "--no-filters", "--stdin", stdin=os.fsdecode(content))
        return f"{side.entries.get(path, '100644').split()[0]} {blob}"


def _inline(source: Source) -> object:
    found = outline(source, inline_only=True)
    return [(test.key, test.tokens) for test in found.tests], found.imports, found.rest


def _has_test_functions(source: Source) -> bool:
    return any(not test.is_example for test in outline(source).tests)


def holds_only_values(source: Source) -> bool:
    found = definitions(source).values()
    return bool(found) and not any(one.is_function for one in found)


def _only_asserts(source: Source) -> bool:
    """Whether it is a module of assertion helpers, whatever it is called: it checks, and returns nothing."""
    words = {token.text for token in source.tokens if token.kind in ("name", "word")}
    asserts = any(ASSERTION.search(word) and re.match("assert|expect$", word) for word in words)
    return (
        source.language in ("python", "javascript") and asserts and not words & {"return", "yield", "class"}
    )
