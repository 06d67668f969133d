"""Every tab of a run's page shows the same heading, status and timeline, which `RunPage` loads."""

from functools import cached_property
from pathlib import Path
from typing import Any

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from dashboards.htmx import is_htmx
from dashboards.numbers import whole_number
from dashboards.runs.buttons import Button
from dashboards.runs.merging import QueueView, load_queues
from dashboards.runs.proof import ProofView
from dashboards.runs.sides import ConflictedFile, conflicted_files
from dashboards.runs.status import statuses_of
from dashboards.runs.timeline import attempts_of, build_timeline
from supervision.agents.conversations import take_over_command
from supervision.agents.registry import Registry
from supervision.engine.commit_message import MAX_TITLE_CHARACTERS
from supervision.engine.errors import Refused
from supervision.engine.harness import EDITOR_CHAT
from supervision.engine.settings import ProjectSettings
from supervision.models import Attempt, Message, Question, Run
from supervision.runs.actions import Act, available
from supervision.runs.branch import synced
from supervision.runs.config import registry_for, target_of, todays_settings
from supervision.runs.issues.standing import forge_problem, left_out_of
from supervision.runs.merge_queue.order import unlanded_before
from supervision.runs.presence import is_attended, live_workers
from supervision.workspace.git.repository import open_repository

_MENU_ACTIONS = (Act.RUN_GATES_ONLY, Act.UPDATE_FROM_BASE, Act.TAKE_OVER, Act.DISCARD)


class RunPage:
    max_title_length = MAX_TITLE_CHARACTERS

    def __init__(self, request: HttpRequest, run_id: int) -> None:
        self._request = request
        self.run = get_object_or_404(Run.objects.select_related("project", "change"), pk=run_id)
        if not is_htmx(request):  # While the page is open, a worker's watch does this.
            self.run = synced(self.run)
        self.attempts = attempts_of(self.run)
        self.timeline = build_timeline(self.run, self.attempts)
        [self.status] = statuses_of([self.run])
        self.proof_view = ProofView(self.run)
        self.acts = available(self.run)
        self.unsent_comments = self.run.comments.filter(sent_with=None).count()
        self.selected_attempt = self.attempt_from_query("attempt")

    def attempt_from_query(self, parameter: str) -> Attempt | None:
        if not self._request.GET.get(parameter):
            return None
        wanted = whole_number(self._request.GET.get(parameter))
        for attempt in self.attempts:
            if attempt.pk == wanted:
                return attempt
        raise Http404

    def render(self, tab: str, template: str = "", **context: Any) -> HttpResponse:
        context = {"page": self, "run": self.run, "status": self.status, "tab": tab, **context}
        return render(self._request, f"runs/{template or tab}.html", context)

    @property
    def menu_buttons(self) -> list[Button]:
        return [button for button in self.status.buttons if self._is_in_menu(button)]

    @property
    def main_buttons(self) -> list[Button]:
        return [button for button in self.status.buttons if not self._is_in_menu(button)]

    def _is_in_menu(self, button: Button) -> bool:
        return button.act in _MENU_ACTIONS and button not in self.status.next_buttons

    @property
    def seconds_worked(self) -> int:
        return sum(stage.seconds for stage in self.timeline)

    @property
    def agents_seconds(self) -> int:
        return round(sum(attempt.active_seconds for attempt in self.attempts))

    @cached_property
    def forge_problem(self) -> str:
        return forge_problem(self.run)

    @property
    def left_out_on_forge(self) -> list[str]:
        return left_out_of(self.run)

    @property
    def has_no_worker(self) -> bool:
        return self.run.state == Run.State.QUEUED and not is_attended(self.run)

    @cached_property
    def target(self) -> str:
        """Only a run that began on no branch has to ask the repository."""
        try:
            return self.run.base_branch or target_of(self.run, open_repository(self.run.project.root))
        except Refused:
            return "the main branch"

    @cached_property
    def queue(self) -> QueueView | None:
        """Returns the queue that the run is in."""
        merge = self.status.merge
        if merge is None or not merge.entry.is_open:
            return None
        return next(iter(load_queues(Q(queue=merge.entry.queue))), None)

    @property
    def leads_with_merge(self) -> bool:
        """Merge is not the next step for a run that is queued, or that would only be taken out again."""
        merge = self.status.merge
        if merge and (merge.entry.is_open or merge.needs_update or merge.needs_sides):
            return False
        return Act.MERGE in self.acts

    @property
    def merge_dialog_id(self) -> str:
        """A new entry brings a new dialog. So an open one closes, even if the entry was taken out at once."""
        return f"merge-{self.status.merge.entry.pk}" if self.status.merge else "merge"

    @property
    def has_workers(self) -> bool:
        return bool(live_workers())

    @property
    def commit_title(self) -> str:
        """A title that a person gave holds for their next request too."""
        given = self.run.merge_entries.values_list("title", flat=True).last()
        return given or self.run.change.title or self.run.change.name

    @cached_property
    def todays_settings(self) -> ProjectSettings:
        return todays_settings(self.run)

    @cached_property
    def earlier_runs(self) -> list[Run]:
        """Lists the runs that Merge would queue before this one."""
        return unlanded_before(self.run)

    @property
    def conflicted_files(self) -> list[ConflictedFile]:
        return conflicted_files(self.run, self.status.merge)

    @cached_property
    def past_questions(self) -> list[Question]:
        """The open question is left out, since the status shows it."""
        questions = list(
            self.run.questions.select_related("attempt").defer("attempt__prompt", "attempt__diff")
        )
        return questions[:-1] if self.run.open_question else questions

    @cached_property
    def messages(self) -> list[Message]:
        messages = self.run.messages.select_related("delivered_to__stage")
        return list(messages.defer("delivered_to__prompt", "delivered_to__diff"))

    @property
    def agent_ids(self) -> list[str]:
        return [agent.id for agent in self._registry if agent.id != EDITOR_CHAT]

    @property
    def resume_command(self) -> str | None:
        last = next((attempt for attempt in reversed(self.attempts) if attempt.session_id), None)
        if last is None or last.agent not in self._registry or not self.run.worktree:
            return None
        return take_over_command(self._registry[last.agent], last.session_id, Path(self.run.worktree))

    @cached_property
    def _registry(self) -> Registry:
        """A broken agents.toml must not hide the run. Retry says what is wrong with it."""
        try:
            return registry_for(self.run.project)
        except Refused:
            return Registry({})
