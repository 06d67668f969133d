"""An agent's or a command's output, on its way to the run's log."""

from typing import Self

from supervision.engine.transcript import EntryKind
from supervision.models import Attempt
from supervision.runs.leases import Lease
from supervision.runs.output import split_into_rows, writer
from supervision.runs.output_rows import Output

MAX_ATTEMPT_CHARACTERS = 500_000_000


class Transcript:
    """On leaving, all of it has been stored, so that what the supervisor says next comes after it."""

    def __init__(self, lease: Lease, attempt: Attempt | None, *, limit: int = MAX_ATTEMPT_CHARACTERS) -> None:
        self._source = (lease.run_id, lease.token, attempt.pk if attempt else None)
        self._limit = self._room = limit
        self._has_unstored = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()

    def add(self, kind: str, text: str, data: dict[str, str] | None = None) -> None:
        if self._room < 0:
            return
        self._has_unstored = True
        for row in split_into_rows(text):
            self._room -= len(row) + 1
            writer.put(Output(*self._source, kind, row, data))
            if self._room < 0:
                notice = f"Output past {self._limit:,} characters is left out of this log."
                writer.put(Output(*self._source, EntryKind.NOTICE, notice))
                return

    def flush(self) -> None:
        if self._has_unstored:
            self._has_unstored = False
            writer.flush()
