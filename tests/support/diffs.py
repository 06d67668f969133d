"""Real patches, as git writes them."""

import tempfile
from pathlib import Path

from tests.support.repos import git, write_files


def patch_between(before, after):
    """`before` and `after` map each path to its text; a path that `after` lacks was deleted."""
    with tempfile.TemporaryDirectory() as folder:
        git(folder, "init", "-q")
        trees = []
        for files in (before, after):
            write_files(folder, files)
            git(folder, "add", "-A")
            trees.append(git(folder, "write-tree"))
            for name in files:
                Path(folder, name).unlink()
        return git(folder, "diff", "--find-renames", *trees) + "\n"
