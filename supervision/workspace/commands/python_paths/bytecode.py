"""Python trusts a .pyc whose source has the same size and second, which a quick edit may have."""

import os
from contextlib import suppress
from pathlib import Path

_NOT_THE_PROJECTS = {".git", "node_modules", "site-packages", "target"}


def drop_stale_bytecode(worktree: Path) -> None:
    """Delete each .pyc whose source was touched after it was written."""
    for folder, subfolders, files in os.walk(worktree):
        subfolders[:] = [name for name in subfolders if name not in _NOT_THE_PROJECTS]
        if os.path.basename(folder) != "__pycache__":
            continue
        for name in files:
            compiled, source = Path(folder, name), Path(folder).with_name(name.partition(".")[0] + ".py")
            with suppress(OSError):
                if name.endswith(".pyc") and source.stat().st_ctime_ns >= compiled.stat().st_mtime_ns:
                    compiled.unlink()
