"""What the hooks written in Python share."""

from __future__ import annotations

import json
import os
import time

FOLDER = os.path.dirname(os.path.abspath(str(__spec__.origin)))
MARK = "ZQK_RECORDING"

with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as _file:
    SETTINGS = json.load(_file)
IS_EXTRA_RUN = "only" in SETTINGS
ONLY = {os.path.join(SETTINGS["root"], file): names for file, names in SETTINGS.get("only", {}).items()}


def is_nested() -> bool:
    return os.environ.get(MARK) == FOLDER


def is_wanted(file: str, name: str) -> bool:
    names = ONLY.get(os.path.realpath(file))
    return not ONLY or names == [] or name.split("::")[-1] in (names or ())


class Report:
    """It holds its file open, since tests replace `open` and the file system with fakes."""

    def __init__(self) -> None:
        path = os.path.join(FOLDER, "reports", f"{time.time_ns()}-{os.getpid()}.jsonl")
        self._file = open(path, "w", encoding="utf-8", buffering=1)  # noqa: SIM115
        self._encode = json.JSONEncoder().encode
        os.environ[MARK] = FOLDER

    def add(self, file: str, name: str, outcome: str, message: str = "", row: str = "") -> None:
        line = {"file": file, "name": name, "row": row, "outcome": outcome, "message": message[:1000]}
        self._file.write(self._encode(line) + "\n")

    def end(self) -> None:
        with self._file:
            self._file.write('{"end": true}\n')
        os.environ.pop(MARK, None)
