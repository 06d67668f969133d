"""Stands in for `cargo test`. Its log is its report, so this only sees to it that the log names each test."""

from __future__ import annotations

import os
import sys

from zqk_report import FOLDER, IS_EXTRA_RUN, MARK, SETTINGS, is_nested


def adjusted(arguments: list[str]) -> list[str]:
    arguments = [word for word in arguments if word not in ("-q", "--quiet")]
    if not IS_EXTRA_RUN:
        return arguments
    if "--" not in arguments:
        arguments.append("--")
    if "--no-fail-fast" not in arguments:
        arguments.insert(arguments.index("--"), "--no-fail-fast")
    wanted = [names for suite, names in SETTINGS["only"].items() if suite.endswith((".rs", ".md"))]
    # A filter adds to those that the command has, so it could bring in tests that the gate leaves out.
    own_filters = [
        word
        for before, word in zip(["", *arguments], arguments)  # noqa: B905
        if not word.startswith(("-", "+")) and word not in ("test", "t") and before in ("test", "t", "--")
    ]
    if all(wanted) and not own_filters and "--exact" not in arguments:
        arguments += sorted({name for names in wanted for name in names if not name.startswith("-")})
    return arguments


if __name__ == "__main__":
    words = sys.argv[1:] if is_nested() else adjusted(sys.argv[1:])
    os.execvpe("cargo", ["cargo", *words], {**os.environ, MARK: FOLDER})
