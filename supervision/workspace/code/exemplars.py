"""Code in a repository that shows how a kind of task is done there, read afresh each time."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from supervision.engine import exemplars
from supervision.engine.errors import Refused
from supervision.engine.exemplar_categories import Category, registry
from supervision.engine.exemplars import Exemplar
from supervision.engine.settings import ExemplarSettings
from supervision.engine.text import one_line
from supervision.processes.masking import Masker
from supervision.workspace.files.paths import inside, matching
from supervision.workspace.files.text import read_text
from supervision.workspace.git.command import untrusted_git

_LARGEST_FILE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Resolution:
    """What one category comes to in a repository."""

    category: str
    keywords: tuple[str, ...]
    declared: bool  # zqk.toml gives its paths
    exemplar: Exemplar | None
    problems: tuple[str, ...] = ()  # why a declared path was passed over, and the fix


def exemplar_for(
    folder: Path,
    task_text: str,
    failing_files: Sequence[str] = (),
    declared: Sequence[ExemplarSettings] = (),
    *,
    changed_files: Sequence[str] = (),
) -> Exemplar | None:
    """None where nothing fits well. Ranking passes over failing files, and those that the run has changed."""
    shelf = _Shelf(folder, unproven={*failing_files, *changed_files})
    with suppress(Refused):  # an exemplar is a help, and never a reason for an attempt not to start
        for category in exemplars.called_for(registry(declared), task_text, failing_files):
            if exemplar := shelf.resolve(category).exemplar:
                return exemplar
    return None


def resolve_categories(folder: Path, declared: Sequence[ExemplarSettings] = ()) -> list[Resolution]:
    """Every category, the declared ones first. Refused where the folder is not in a git repository."""
    shelf = _Shelf(folder)
    return [shelf.resolve(category) for category in registry(declared)]


class _Shelf:
    """The files of one folder that may be quoted."""

    def __init__(self, folder: Path, unproven: Collection[str] = ()) -> None:
        self._folder = folder.resolve()
        self._unproven = unproven

    def resolve(self, category: Category) -> Resolution:
        problems: list[str] = []
        found = self._declared(category, problems) if category.paths else self._ranked(category)
        return Resolution(category.name, category.keywords, bool(category.paths), found, tuple(problems))

    def _declared(self, category: Category, problems: list[str]) -> Exemplar | None:
        paths = []
        for pattern in category.paths:
            try:
                paths += self._named_by(pattern)
            except Refused as refusal:
                problems.append(str(refusal))
        for path in sorted(paths, key=self._unproven.__contains__)[: exemplars.MOST_CANDIDATES]:
            try:
                return self._quote(category, path, self._read(path))
            except Refused as refusal:
                problems.append(str(refusal))
        return None

    def _named_by(self, pattern: str) -> list[str]:
        path = self._real(pattern)
        if path in self._not_ignored or (self._folder / path).is_file():
            return [path]
        with suppress(ValueError):  # not a valid pattern
            if found := matching([pattern], sorted(self._not_ignored)):
                return found
        raise Refused(f'"{one_line(pattern)}" matches no file. Correct it in zqk.toml.')

    def _ranked(self, category: Category) -> Exemplar | None:
        for _, path, text in sorted(self._scored(category), key=lambda scored: -scored[0]):
            with suppress(Refused):
                return self._quote(category, path, text)
        return None

    def _scored(self, category: Category) -> Iterator[tuple[float, str, str]]:
        for path, path_score in exemplars.candidates(category, self._proven):
            with suppress(Refused):
                text = self._read(path)
                if (score := exemplars.file_score(category, path_score, text)) is not None:
                    yield score, path, text

    def _read(self, name: str) -> str:
        path = self._real(name)
        file = self._folder / path
        if not (exemplars.may_be_shown(name) and exemplars.may_be_shown(path)):
            raise _unfit(name, "is named like a secret, or like generated or vendored code")
        if path not in self._not_ignored:
            raise _unfit(name, "is ignored by git")
        if not file.is_file():
            raise _unfit(name, "is not a file")
        if file.stat().st_size > _LARGEST_FILE_BYTES:
            raise _unfit(name, f"is over {_LARGEST_FILE_BYTES >> 10} KB")
        return read_text(file)

    def _quote(self, category: Category, path: str, text: str) -> Exemplar:
        if exemplars.assigns_secret(text) or Masker().mask(text) != text:
            raise _unfit(path, "seems to hold a key or a password")
        if (exemplar := exemplars.quote(category, path, text)) is None:
            raise _unfit(path, "has no lines of text to show")
        return exemplar

    def _real(self, name: str) -> str:
        return inside(self._folder, name).relative_to(self._folder).as_posix()

    @cached_property
    def _proven(self) -> list[str]:
        """Not an untracked file: that may be the failed attempt's own work."""
        return [path for path in self._tracked if path not in self._unproven]

    @cached_property
    def _tracked(self) -> list[str]:
        ignored = set(self._listed("--cached", "--ignored"))
        return [path for path in dict.fromkeys(self._listed("--cached")) if path not in ignored]

    @cached_property
    def _not_ignored(self) -> set[str]:
        return {*self._tracked, *self._listed("--others")}

    def _listed(self, *which: str) -> list[str]:
        return untrusted_git(self._folder).names("ls-files", "-z", "--exclude-standard", *which)


def _unfit(path: str, why: str) -> Refused:
    return Refused(
        f'"{one_line(path)}" {why}, so it is not used as an example. Name another file in zqk.toml.'
    )
