"""A pull request whose run is at rest, as one poll has read it. Every write checks that it still is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from supervision.forge.poll import Poll
from supervision.models import Event, Issue, PullRequest, Run
from supervision.runs.events import add_event
from supervision.runs.issues.standing import note_standing
from supervision.runs.locking import locked
from supervision.workspace.forge import records


class MovedOn(Exception):
    """A person has acted on the run since this poll read it."""


@dataclass(frozen=True)
class Followed:
    poll: Poll
    run: Run
    issue: Issue
    pull: PullRequest
    request: records.PullRequest

    @contextmanager
    def holding(self) -> Iterator[Run]:
        self.poll.confirm()
        with locked(self.run.pk) as run:
            if (run.token, run.tip, run.disposition) != (self.run.token, self.run.tip, ""):
                raise MovedOn
            yield run

    def store(self, **values: object) -> None:
        """Sets fields of the pull request's row. An idle poll writes nothing."""
        changed = {key: value for key, value in values.items() if getattr(self.pull, key) != value}
        if changed:
            with self.holding():
                PullRequest.objects.filter(pk=self.pull.pk).update(**changed)
            vars(self.pull).update(changed)

    def note_left_out(self, sentences: list[str]) -> None:
        if sentences != self.pull.left_out:
            with self.holding() as run:
                for sentence in sentences:
                    if sentence not in self.pull.left_out:
                        add_event(run, Event.Kind.PROGRESS, f"Left out. {sentence}")
                self.store(left_out=sentences)

    def say(self, words: str) -> None:
        if words != self.run.forge_status:
            with self.holding() as run:
                note_standing(run, words)
