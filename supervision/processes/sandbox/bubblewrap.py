"""The command line that builds the full tier from a layout."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from supervision.processes.sandbox.layout import Access, Layout, is_within
from supervision.processes.sandbox.tiers import ISOLATION, bubblewrap

_TEMPORARY = ("/tmp", "/var/tmp")


def command_line(
    layout: Layout, copies: Mapping[str, str], stand_ins: Iterable[tuple[Path, Path]], folder: str
) -> list[str]:
    """`copies` has the file to show at each path, in place of the user's own, and `stand_ins` the folder.

    There is no --die-with-parent: it would kill a command that is being stopped before it could tidy up.
    The guard ends the sandbox if the worker dies.
    """
    mounts = [("/dev", "--dev"), ("/proc", "--proc"), *((path, "--tmpfs") for path in _TEMPORARY)]
    steps: list[tuple[str, ...]] = list(mounts)
    sealed = []
    for path, access, around in layout.rules():
        if access is not Access.HIDDEN:
            if access is not around:
                option = "--bind" if access is Access.WRITE else "--ro-bind"
                steps.append((path, "--dev-bind" if is_within(path, ["/dev"]) else option, path))
        elif not os.path.isdir(path):
            if around is not Access.HIDDEN:
                steps.append((path, "--ro-bind", "/dev/null"))
        elif path not in ("/", *_TEMPORARY):
            steps.append((path, "--tmpfs"))
            sealed.append(path)
    steps += [(link, "--symlink", target) for link, target in layout.hidden_links().items()]
    steps += [(path, "--ro-bind", copy) for path, copy in copies.items()]
    steps += [(str(path), "--bind", str(own)) for path, own in stand_ins]
    argv = [bubblewrap() or "bwrap", *ISOLATION]
    for path, *words in sorted(steps, key=lambda step: step[0]):
        argv += [*words, path]
    # A write to an empty stand-in must fail, or a command would think that it had saved something.
    for path in sealed if layout.access("/") is Access.WRITE else [*sealed, "/"]:
        argv += ["--remount-ro", path]
    return [*argv, "--chdir", folder, "--"]
