"""The projects' pages read through these queries. None costs more as ended runs pile up."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from os.path import isdir

from django.db.models import OuterRef, QuerySet, Subquery

from supervision.engine.errors import Refused
from supervision.engine.settings import Gate, ProjectSettings
from supervision.models import Project, Run
from supervision.models.runs import LIVE_STATES
from supervision.runs.agent_work import prefetch_work
from supervision.workspace.changes.read import ChangeSummary, list_changes
from supervision.workspace.config.gate_check import gate_problem
from supervision.workspace.config.project_settings import load_settings

RECENT_RUNS = 8


@dataclass(frozen=True)
class ProjectCard:
    project: Project
    folder_exists: bool
    live: dict[str, int]  # by status
    last_run: Run | None


@dataclass(frozen=True)
class ChangeRow:
    change: ChangeSummary
    last_run: Run | None

    @property
    def can_start(self) -> bool:
        return not self.change.problem and not (self.last_run and self.last_run.is_live)


@dataclass(frozen=True)
class GateSetup:
    """This holds the gates that will check a run's work, or why they can't be read."""

    settings: ProjectSettings | None
    gates: list[tuple[Gate, str | None]]  # each with the reason that it can't start
    problem: str = ""


def project_cards() -> list[ProjectCard]:
    projects = list(Project.objects.annotate(last_run_id=_newest_run_id(project=OuterRef("pk"))))
    last_runs = _listed_runs().in_bulk([project.last_run_id or 0 for project in projects])
    live: dict[int, Counter[str]] = defaultdict(Counter)
    status_fields = ("state", "need", "waits_for_gates", "disposition")
    for run in Run.objects.filter(state__in=LIVE_STATES).only("project_id", *status_fields):
        live[run.project_id][run.status] += 1
    return [
        ProjectCard(each, isdir(each.path), dict(live[each.pk]), last_runs.get(each.last_run_id))
        for each in projects
    ]


def change_rows(project: Project) -> list[ChangeRow]:
    changes = list_changes(project.root)
    known = project.changes.filter(name__in=[change.name for change in changes])
    newest = known.annotate(last_run_id=_newest_run_id(change=OuterRef("pk"))).values("last_run_id")
    last_runs = {run.change.name: run for run in _listed_runs().filter(pk__in=newest)}
    return [ChangeRow(change, last_runs.get(change.name)) for change in changes]


def recent_runs(**filters: object) -> list[Run]:
    return list(
        _listed_runs().filter(**filters).prefetch_related(prefetch_work()).order_by("-pk")[:RECENT_RUNS]
    )


def gate_setup_of(project: Project) -> GateSetup:
    try:
        settings = load_settings(project.root)
    except Refused as refusal:
        return GateSetup(None, [], str(refusal))
    gates = [(gate, gate_problem(gate, project.root, setup=settings.setup)) for gate in settings.gates]
    return GateSetup(settings, gates)


def _newest_run_id(**filters: object) -> Subquery:
    return Subquery(Run.objects.filter(**filters).order_by("-pk").values("pk")[:1])


def _listed_runs() -> QuerySet[Run]:
    return Run.objects.select_related("change", "project").defer("harness", "settings")
