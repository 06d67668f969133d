from datetime import timedelta

import pytest

from supervision.goals.check import check_goals
from supervision.goals.context import GoalContext
from supervision.goals.reports import outcome_report
from supervision.models import AuditEntry, CorrectiveTask
from supervision.runs.actions import add_project
from tests.support.goals import START, goal_repo
from tests.support.zqk import path_without_agents


class Shop:
    """A real repository with goals, checked in this process."""

    def __init__(self, repo):
        self.repo, self.project = repo, add_project(path=repo, actor="owner")

    def check_all(self, minutes=0):
        return list(
            map(outcome_report, check_goals(GoalContext(self.project, START + timedelta(minutes=minutes))))
        )

    def check(self, minutes=0):
        (report,) = self.check_all(minutes)
        return report

    def actions(self, *minutes):
        return [self.check(each)["action"] for each in minutes]

    @property
    def goal(self):
        return self.project.goals.get()

    @property
    def task(self):
        return CorrectiveTask.objects.latest("pk")

    @property
    def folder(self):
        return self.repo / "openspec/changes" / self.task.change

    def audited(self):
        kinds = (
            AuditEntry.objects.filter(kind__startswith="goal-").order_by("seq").values_list("kind", flat=True)
        )
        return [kind.removeprefix("goal-") for kind in kinds]


@pytest.fixture
def make_shop(db, tmp_path, monkeypatch, path_links):
    monkeypatch.setenv("PATH", path_without_agents(path_links))
    return lambda *goals, **tables: Shop(goal_repo(tmp_path / "shop", *goals, **tables))


@pytest.fixture
def install(zqk_home):
    """Registers agents whose program exists."""

    def install(*agents):
        tables = (f'[agents.{agent}]\ncommand = ["/bin/true"]\n' for agent in agents)
        (zqk_home / "agents.toml").write_text("".join(tables))

    return install


@pytest.fixture
def shop(make_shop):
    return make_shop()
