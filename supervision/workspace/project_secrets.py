"""The secrets that a project's own files hold, and finding one in a run's work."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.settings import ProjectSettings
from supervision.processes.forge_tokens import withhold_variables
from supervision.processes.masking import Masker, forms_of
from supervision.processes.secret_values import Secret, Sign
from supervision.workspace.config.forge_token import withhold_forge_token
from supervision.workspace.files.paths import is_under, matching
from supervision.workspace.git.command import Git
from supervision.workspace.git.copy_files import files_to_copy
from supervision.workspace.git.encrypted import encrypted_files
from supervision.workspace.git.plans import PLANS
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.snapshots import CACHES
from supervision.workspace.git.trees import (
    differences,
    files_holding,
    text_in,
    tree_of_entries,
)

_MOST_FILES = 1000
_LIKELY_NAME = re.compile(r"env|secret|credential|key|token|passw|config|settings|rc$", re.IGNORECASE)


def project_masker(
    repository: Repository, settings: ProjectSettings, env: Mapping[str, str] | None = None
) -> Masker:
    """It knows the secrets in the environment, in `env`, and in the .env, copied and encrypted files."""
    withhold_variables(settings.forge.token_variables)
    withhold_forge_token(repository.root)
    git = repository.git
    names: list[str] = []
    with suppress(Refused, OSError):  # Whatever next needs the repository says what is wrong with it.
        names = [*encrypted_files(git, repository.git_dir), *files_to_copy(git, settings.copy)]
    installed = set(matching([f"{cache}/" for cache in CACHES], names)) if names else set()
    likely_first = sorted(set(names) - installed, key=lambda name: (not _LIKELY_NAME.search(name), len(name)))
    files: list[Path] = [*repository.root.glob(".env*"), *repository.top.glob(".env*")]
    files += [repository.root / name for name in likely_first[:_MOST_FILES]]
    return Masker.for_environment(env, env_files=files)


@dataclass(frozen=True)
class Leak:
    path: str
    name: str  # This is the secret's name, such as DB_PASSWORD.

    def __str__(self) -> str:
        return f"{self.name} in {self.path}"


def find_leaks(git: Git, secrets: Iterable[Secret], *, before: str, after: str, base: str) -> list[Leak]:
    """Lists the secrets that files have gained between two trees. What the base holds is no secret."""
    by_form = {
        form: each for each in secrets if each.sign is not Sign.NOTHING for form in _telling_forms(each)
    }
    if not by_form or before == after:
        return []
    changed = {path: entry for path, (_, entry) in differences(git, before, after).items() if entry}
    # Only the changed files are searched, since a large repository takes seconds.
    work = tree_of_entries(git, changed)
    if not files_holding(git, work, list(by_form)):
        return []
    leaks = []
    for form, secret in by_form.items():
        paths = set(_files_showing(git, work, form, secret))
        if paths and not any(_files_showing(git, base, form, secret)):
            earlier = set(_files_showing(git, before, form, secret))
            # What a person wrote in the plan moves with it into the archive.
            was_in_plan = any(is_under(path, [PLANS]) for path in earlier)
            new = (path for path in paths - earlier if not (was_in_plan and is_under(path, [PLANS])))
            leaks += [Leak(path, secret.name) for path in new]
    return sorted(set(leaks), key=str)


def _telling_forms(secret: Secret) -> Sequence[str]:
    """Git searches line by line. Keys of one kind all begin alike, so their first line tells nothing."""
    forms = [form for form in dict.fromkeys(forms_of(secret.value)) if "\n" not in form]
    lines = [line.strip() for line in secret.value.splitlines()]
    common = lines[1] if len(lines) > 3 and lines[0].startswith("-----BEGIN") else None
    return [form for form in forms if form != common]


def _files_showing(git: Git, tree: str, form: str, secret: Secret) -> Iterator[str]:
    """A password that is also a word counts only where it stands beside its name, or in an address."""
    word = re.escape(form)
    named = re.compile(
        rf"(?i:{re.escape(secret.name)})\W+{word}(?!\w)|:{word}@|(?i:password|pwd)={word}(?!\w)"
    )
    for path in files_holding(git, tree, [form]):
        if secret.sign is Sign.VALUE or named.search(text_in(git, tree, path)):
            yield path
