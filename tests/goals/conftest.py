from datetime import timedelta

import pytest

from supervision.goals.check import check_goals
from supervision.goals.context import Context
from supervision.goals.reports import outcome_report
from supervision.models import AuditEntry, CorrectiveTask
from supervision.runs.actions import add_project
from tests.support.goals import START, goal_repo


class Shop:
    """A real repository with goals, checked in this process."""

    def __init__(self, repo):
        self.repo, self.project = repo, add_project(path=repo, actor="owner")

    def check_all(self, minutes=0):
        return list(
            map(outcome_report, check_goals(Context(self.project, START + timedelta(minutes=minutes))))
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
def make_shop(db, tmp_path):
    return lambda *goals, **tables: Shop(goal_repo(tmp_path / "shop", *goals, **tables))


@pytest.fixture
def shop(make_shop):
    return make_shop()
