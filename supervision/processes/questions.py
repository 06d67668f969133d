"""How `zqk ask` hands an agent's question to the worker: a file beside the heartbeat's.

That folder is the only one outside the worktree that an agent's own sandbox lets it write.
"""

import os
import stat
from contextlib import ExitStack
from pathlib import Path

from supervision.engine.errors import Refused

# Only a run's agent has this variable. It says how many more of its turns may end in a question.
QUESTIONS_LEFT = "SUPERVISED_QUESTIONS_LEFT"
MAX_QUESTION_CHARACTERS = 4_000

_FILE = "zqk-question"


def add_question(heartbeat_file: Path, text: str) -> None:
    """A second question in a turn is added to the first, unless it is the same."""
    earlier = read_question(heartbeat_file)
    if f"\n\n{text}\n\n" in f"\n\n{earlier}\n\n":
        return
    length = len(f"{earlier}\n\n{text}".strip())
    if length > MAX_QUESTION_CHARACTERS:
        raise Refused(
            f"This turn's questions would have {length:,} characters, and the most is "
            f"{MAX_QUESTION_CHARACTERS:,}. Shorten this one, and ask again."
        )
    path = heartbeat_file.with_name(_FILE)
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"{text}\n\n")
    except OSError as error:
        raise Refused(
            f"Can't save the question in {path}: {error.strerror}. End your turn with the question instead."
        ) from error


def read_question(heartbeat_file: Path) -> str:
    """The agent can write that folder and the worker isn't confined, so only a plain file there is read."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        with ExitStack() as stack:
            folder = os.open(heartbeat_file.parent, flags | os.O_DIRECTORY)
            stack.callback(os.close, folder)
            file = os.open(_FILE, flags, dir_fd=folder)
            stack.callback(os.close, file)
            if not stat.S_ISREG(os.fstat(file).st_mode):
                return ""
            return os.read(file, MAX_QUESTION_CHARACTERS * 4).decode(errors="replace").strip()
    except OSError:
        return ""
