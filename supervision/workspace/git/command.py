"""Running git the same way whatever the user's configuration and environment hold."""

import os
import posixpath
import signal
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.text import one_line

TIMEOUT_SECONDS = 900

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.ignoreStat=false",
    "core.checkStat=default",
    "core.filesRefLockTimeout=1000",
    "core.packedRefsTimeout=10000",
    "color.ui=false",
    "diff.suppressBlankEmpty=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "i18n.commitEncoding=UTF-8",
    "submodule.recurse=false",
)
# Of git's variables, only those for the user's identity, configuration and way to a remote are passed on.
_KEPT_VARIABLES = (
    *("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"),
    *("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_ALLOW_PROTOCOL", "GIT_LFS_"),
)
_FIXED_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LANGUAGE": "en",
}


class GitFailed(Refused):
    """Git reported an error."""


@dataclass(frozen=True)
class Finished:
    code: int
    output: str
    errors: str


@dataclass(frozen=True)
class Git:
    """Git as run in one folder: the top of a checkout, or a project's folder that is `prefix` below it."""

    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    settings: tuple[str, ...] = ()
    timeout: float = TIMEOUT_SECONDS
    prefix: str = ""  # It ends with a slash, as in "services/api/".

    @property
    def at_top(self) -> Self:
        if not self.prefix:
            return self
        return replace(self, folder=self.folder.parents[self.prefix.count("/") - 1], prefix="")

    @property
    def git_dir(self) -> Path:
        """This is the checkout's `.git`, which may be a file that points elsewhere."""
        return Path(self.variables.get("GIT_DIR") or self.at_top.folder / ".git")

    def from_top(self, path: str) -> str:
        """Spells a path of the project from the top of the repository."""
        return posixpath.normpath(self.prefix + path) if self.prefix else path

    def from_project(self, path: str) -> str:
        """Spells a path of the repository from the project's folder. One outside it starts with `../`."""
        if path.startswith(self.prefix):
            return path.removeprefix(self.prefix)
        return posixpath.relpath(f"/{path}", f"/{self.prefix}")

    def __call__(self, *args: str, stdin: str = "") -> str:
        return self.run(*args, stdin=stdin).output.removesuffix("\n")

    def run(self, *args: str, stdin: str = "", ok: Sequence[int] | None = (0,)) -> Finished:
        """Raises GitFailed for an exit status that is not in `ok`; None allows any."""
        done = run_program(self.command(*args), self.folder, self.variables, stdin, self.timeout)
        if ok is not None and done.code not in ok:
            cause = one_line(done.errors[-600:], 600) or f"exit status {done.code}"
            raise GitFailed(f"git {args[0]} failed in {self.folder}: {cause}")
        return done

    def ask(self, *args: str) -> str | None:
        """The output, or None where git answers no."""
        done = self.run(*args, ok=(0, 1))
        return None if done.code else done.output.removesuffix("\n")

    def names(self, *args: str) -> list[str]:
        """The output of a command that was given -z."""
        return self.run(*args).output.split("\0")[:-1]

    def command(self, *args: str) -> list[str]:
        return ["git", *(word for setting in (*_SETTINGS, *self.settings) for word in ("-c", setting)), *args]

    def with_variables(self, **variables: str | Path) -> Self:
        return replace(self, variables={**self.variables, **{k: str(v) for k, v in variables.items()}})

    def with_settings(self, *settings: str) -> Self:
        return replace(self, settings=(*self.settings, *settings))


def untrusted_git(folder: Path) -> Git:
    """Returns git for a repository whose settings an agent can write, with no way to fetch.

    Those settings can also name filters, so it is only for commands that read no file's content.
    """
    return Git(folder).with_variables(GIT_ALLOW_PROTOCOL="")


def nul_separated(names: Iterable[str]) -> str:
    return "".join(f"{name}\0" for name in names)


def run_program(
    command: list[str],
    folder: Path,
    variables: Mapping[str, str],
    stdin: str = "",
    timeout: float = TIMEOUT_SECONDS,
) -> Finished:
    with start_program(command, folder, variables) as process:
        try:
            output, errors = process.communicate(os.fsencode(stdin), timeout)
        except subprocess.TimeoutExpired as error:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise GitFailed(
                f"{command[0]} did not finish within {format_duration(timeout)} in {folder}. "
                "Check the disk and the network, then try again."
            ) from error
    return Finished(process.returncode, os.fsdecode(output), errors.decode(errors="replace"))


def start_program(command: list[str], folder: Path, variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """In a session of its own: it has no terminal to prompt on, and Ctrl-C can't stop it halfway."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "ZQK_")) or name.startswith(_KEPT_VARIABLES)
    }
    try:
        return subprocess.Popen(
            command,
            cwd=folder,
            env={**inherited, **_FIXED_VARIABLES, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        if not os.path.isdir(folder):
            raise Refused(
                f"{folder} is gone: it was moved or deleted. Put it back, then try again."
            ) from error
        if isinstance(error, FileNotFoundError):
            raise Refused(f"`{command[0]}` is not on the PATH. Install it, then try again.") from error
        raise GitFailed(f"Can't start {command[0]} in {folder}: {error}.") from error
