"""One `git cat-file` for each repository, kept running, that looks up refs and reads objects.

Starting git costs far more than a question does. This is git itself, so it reads whatever git can, and it
looks at a ref afresh each time. It takes no lock, and it ends when its input closes.
"""

import atexit
import os
import re
import signal
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from supervision.engine.text import one_line
from supervision.workspace.git.command import TIMEOUT_SECONDS, Git, GitFailed, start_program
from supervision.workspace.git.stamps import set_up_stamp

# A reader keeps the repository's packs open, and misses a change to the user's global settings.
_LIFE_SECONDS = 20.0
_MOST_READERS = 8
_HEADER = re.compile(rb"([0-9a-f]{40,64}) (\w+) (\d+)\n")


class GitObject(NamedTuple):
    id: str
    size: int
    content: bytes  # This is empty from `look_up`.


class NoAnswer(GitFailed):
    """Git gave up, as it does on a damaged object, or on `@{upstream}` where there is none."""


class _Retired(Exception):
    """The reader was ended while a question waited for its turn, which says nothing of the question."""


def look_up(git: Git, name: str) -> GitObject | None:
    """Returns the object that a ref, an id or a revision such as `main^{tree}` names. Raises NoAnswer."""
    return _ask(git, "info", name)


def read(git: Git, name: str) -> GitObject | None:
    """Does the same, and returns its content too."""
    return _ask(git, "contents", name)


class _Reader:
    def __init__(self, git_dir: Path, stamp: object) -> None:
        git = Git(git_dir.parent).with_variables(GIT_DIR=git_dir)
        self.stamp = stamp
        self.is_retired = threading.Event()
        self._folder = git.folder
        self._turn = threading.Lock()
        self._process = start_program(git.command("cat-file", "--batch-command"), git.folder, git.variables)
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._questions = self._process.stdin
        self._answers = self._process.stdout
        self._errors = self._process.stderr
        os.set_blocking(self._errors.fileno(), False)
        self.ending = threading.Thread(target=self._end_when_due, name="git-reader", daemon=True)
        self.ending.start()

    def ask(self, command: str, name: str) -> GitObject | None:
        with self._turn:
            try:
                return self._exchange(command, name)
            except BaseException:  # Half an answer may be left in the pipe.
                self.is_retired.set()
                self._kill()
                raise

    def _exchange(self, command: str, name: str) -> GitObject | None:
        if self._process.returncode is not None:
            raise _Retired
        with suppress(BrokenPipeError):
            self._questions.write(os.fsencode(f"{command} {name}\n"))
            self._questions.flush()
        line = self._answers.readline()
        header = _HEADER.fullmatch(line)
        size = int(header[3]) if header else 0
        expected = size + 1 if header and command == "contents" else 0
        content = self._answers.read(expected)
        errors = self._errors.read() or b""  # Warnings that nobody read would fill the pipe.
        if not line.endswith(b"\n") or len(content) < expected:
            cause = one_line(errors.decode(errors="replace")[-600:], 600) or "it was stopped"
            raise NoAnswer(f"Git can't read {one_line(name)} in {self._folder}: {cause}")
        return GitObject(header[1].decode(), size, content[:-1]) if header else None

    def _end_when_due(self) -> None:
        self.is_retired.wait(_LIFE_SECONDS)
        self.is_retired.set()
        if not self._turn.acquire(timeout=TIMEOUT_SECONDS):  # A partial clone may hang on its remote.
            self._kill()
            self._turn.acquire()
        try:
            self._kill()
            for pipe in (self._answers, self._errors, self._questions):
                with suppress(BrokenPipeError):
                    pipe.close()
        finally:
            self._turn.release()

    def _kill(self) -> None:
        if self._process.poll() is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


_readers: dict[Path, _Reader] = {}
_readers_guard = threading.Lock()
os.register_at_fork(after_in_child=_readers.clear)


@atexit.register
def _end_readers() -> None:
    for reader in list(_readers.values()):
        reader.is_retired.set()
        reader.ending.join(1)


def _ask(git: Git, command: str, name: str) -> GitObject | None:
    if not name or not name.isprintable():
        return None
    git_dir = git.git_dir
    with suppress(NoAnswer):  # Something else may have killed its process.
        return _ask_living_reader(git_dir, command, name)
    return _ask_living_reader(git_dir, command, name)


def _ask_living_reader(git_dir: Path, command: str, name: str) -> GitObject | None:
    while True:
        with suppress(_Retired):
            return _reader_of(git_dir).ask(command, name)


def _reader_of(git_dir: Path) -> _Reader:
    with _readers_guard:
        stamp = set_up_stamp(git_dir)
        reader = _readers.pop(git_dir, None)
        if reader and reader.stamp != stamp:
            reader.is_retired.set()
        if reader is None or reader.is_retired.is_set():
            reader = _Reader(git_dir, stamp)
        _readers[git_dir] = reader
        if len(_readers) > _MOST_READERS:
            _readers.pop(next(iter(_readers))).is_retired.set()
        return reader
