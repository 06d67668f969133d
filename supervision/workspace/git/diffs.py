"""The patch between two trees, as text to store and show. Like git's own, its paths start at the top."""

from supervision.engine.patches import CUT_MARK
from supervision.engine.text import one_line
from supervision.workspace.git.command import GitFailed, start_program
from supervision.workspace.git.repository import Repository

MAX_DIFF_BYTES = 2 * 1024 * 1024

_OPTIONS = ("-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color")


def diff(
    repository: Repository, a: str, b: str, *, limit: int = MAX_DIFF_BYTES, context_lines: int = 3
) -> str:
    """From one tree or commit to another. Past `limit` bytes it ends with a line that says it was cut."""
    git = repository.git.at_top
    command = git.command(
        "diff-tree", *_OPTIONS, f"--unified={context_lines}", "--end-of-options", a, b, "--"
    )
    with start_program(command, git.folder, git.variables) as process:
        assert process.stdout and process.stderr
        patch = process.stdout.read(limit + 1)
        if len(patch) > limit:
            process.kill()
            note = f"{CUT_MARK} at {limit:,} bytes. For all of it: git diff {a} {b}]\n"
            return _as_text(patch[: patch.rfind(b"\n", 0, limit) + 1]) + note
        errors = _as_text(process.stderr.read())
    if process.returncode:
        raise GitFailed(f"Can't compare {one_line(a)} with {one_line(b)}: {one_line(errors, 500)}")
    return _as_text(patch)


def _as_text(output: bytes) -> str:
    return output.decode(errors="replace").replace("\0", "\ufffd")  # PostgreSQL stores no NUL
