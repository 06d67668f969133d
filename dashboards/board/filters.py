"""The board's search and filters are read from the query string."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.http import QueryDict

from dashboards.board.search import mentioning
from dashboards.numbers import whole_number
from supervision.engine.text import one_line
from supervision.models import Run
from supervision.runs.agent_work import worked_on_by

# A run that was merged or discarded is known by that, as on its card.
STATES = (*Run.State.values, *Run.Disposition.values)


@dataclass(frozen=True)
class BoardFilters:
    search: str
    project: int | None
    agent: str
    state: str

    @classmethod
    def from_query(cls, query: QueryDict) -> "BoardFilters":
        search = one_line(query.get("q", ""))
        agent = one_line(query.get("agent", ""))
        state = query.get("state", "")
        return cls(search, whole_number(query.get("project")), agent, state if state in STATES else "")

    def __bool__(self) -> bool:
        return bool(self.search or self.project or self.agent or self.state)

    def runs(self) -> QuerySet[Run]:
        runs = Run.objects.filter(mentioning(self.search))
        if self.project:
            runs = runs.filter(project_id=self.project)
        if self.state in Run.Disposition.values:
            runs = runs.filter(disposition=self.state)
        elif self.state:
            runs = runs.filter(state=self.state, disposition="")
        # With `exact`, SQLite would go through all of the agent's attempts again for each run.
        return runs.filter(worked_on_by(Q(agent__iexact=self.agent))) if self.agent else runs
