"""Keeping Codex from saving the key that its ACP adapter signs in with.

The adapter passes no flags on to Codex, but it starts whatever CODEX_PATH names, and `cli` starts its own.
"""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from supervision.processes.atomic import atomic_write
from supervision.workspace.files.paths import state_folder, top_of

# With that setting Codex would overlook a saved sign-in, so it is asked first whether it has one.
_STARTER = """#!/bin/sh
export CODEX_PATH={users_own}
if (unset CODEX_API_KEY OPENAI_API_KEY; {adapter} cli login status) < /dev/null > /dev/null 2>&1; then
  exec {adapter} cli "$@"
fi
exec {adapter} cli "$@" -c cli_auth_credentials_store=ephemeral
"""


def write_starter(adapter: Sequence[str], env: Mapping[str, str], worktree: Path) -> Path:
    """Returns a program for CODEX_PATH, with which Codex holds a new sign-in in memory alone."""
    path = state_folder(top_of(worktree)) / "start-codex"
    path.parent.mkdir(exist_ok=True)
    script = _STARTER.format(adapter=shlex.join(adapter), users_own=shlex.quote(env.get("CODEX_PATH", "")))
    with atomic_write(path) as draft:
        draft.write_text(script)
    path.chmod(0o700)
    return path
