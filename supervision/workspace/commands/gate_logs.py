"""Reading a gate's saved output, whatever its size and encoding."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from supervision.engine.anchors import Anchor, Findings
from supervision.engine.anchors.findings import find
from supervision.workspace.code.repo_files import RepoFiles
from supervision.workspace.code.source_context import with_source
from supervision.workspace.files.text import detect_encoding, unreadable

_PIECE_BYTES = 1024 * 1024
_ANCHORS_WITH_SOURCE = 20


def read_findings(
    log: Path, *, command: str, exit_code: int, repo: Path | None, excused: Sequence[Anchor] = ()
) -> Findings:
    """With `repo`, files are named from its root and the first anchors carry their source."""
    try:
        with log.open("rb") as stream:
            return stream_findings(stream, command=command, exit_code=exit_code, repo=repo, excused=excused)
    except OSError as error:
        raise unreadable(log, error) from error


def stream_findings(
    stream: BinaryIO, *, command: str, exit_code: int, repo: Path | None, excused: Sequence[Anchor] = ()
) -> Findings:
    files = RepoFiles(repo) if repo else None
    findings = find(_decoded(stream), command=command, exit_code=exit_code, files=files, excused=excused)
    if files is None:
        return findings
    first, rest = findings.anchors[:_ANCHORS_WITH_SOURCE], findings.anchors[_ANCHORS_WITH_SOURCE:]
    return replace(findings, anchors=(*(with_source(anchor, files) for anchor in first), *rest))


def _decoded(stream: BinaryIO) -> Iterator[str]:
    first = stream.read(_PIECE_BYTES)
    rest = iter(lambda: stream.read(_PIECE_BYTES), b"")
    return codecs.iterdecode(chain([first], rest), detect_encoding(first), errors="replace")
