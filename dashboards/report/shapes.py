"""The report as JSON, for the API and `zqk report --json`."""

from datetime import datetime

from ninja import Field, Schema
from pydantic import AliasPath

from dashboards.api import run_shapes
from supervision import models
from supervision.report import load
from supervision.report.sections import SECTIONS
from supervision.report.timeline import SpanKind


class DiffSize(Schema):
    files: int
    added: int
    removed: int
    is_cut: bool = Field(description="The diff was too large to store whole, so the true figures are higher.")


class Span(Schema):
    kind: str = Field(description=f"{', '.join(SpanKind)}. `quota` is a wait for a quota or a rate limit.")
    start: datetime
    end: datetime
    text: str


class ReportedRun(run_shapes.Run):
    """A run, with what the report says of it."""

    section: str = Field(
        validation_alias=AliasPath("entry", "section", "key"),
        description=", ".join(each.key for each in SECTIONS),
    )
    why: str = Field(
        validation_alias=AliasPath("entry", "why"),
        description="What it asks, or why it has stopped or waits.",
    )
    detours: list[str] = Field(
        validation_alias=AliasPath("entry", "detours"), description="What the supervisor dealt with."
    )
    diff: DiffSize | None = Field(
        validation_alias=AliasPath("entry", "diff"), description="Without the plan; null if it is empty."
    )
    next_command: str | None = Field(
        validation_alias=AliasPath("entry", "next_command"), description="The first of `commands`."
    )
    commands: list[str] = Field(
        validation_alias=AliasPath("entry", "commands"), description="Empty if there is nothing to do."
    )
    timeline: list[Span] = Field(validation_alias=AliasPath("entry", "spans"))


class Totals(Schema):
    runs: int
    needs_person: int
    sections: dict[str, int] = Field(description="The number of runs in each.")
    cost_usd: float | None = Field(description="Of what began in this time; null where nothing is known.")
    cost_is_estimate: bool
    has_unknown_cost: bool
    quota_wait_seconds: float


class Report(Schema):
    since: datetime
    until: datetime
    totals: Totals = Field(description="Of every page.")
    page: int = Field(validation_alias="page.number")
    pages: int = Field(validation_alias="page.paginator.num_pages")
    proven: list[int] = Field(description="This page's runs that POST /report/merge-proven would queue.")
    runs: list[ReportedRun] = Field(description="Those that need a person come first, however old they are.")

    @staticmethod
    def resolve_totals(report: load.Report) -> dict[str, object]:
        counts = {section.key: total.runs for section, total in report.totals.items()}
        return {
            "runs": len(report.listed),
            "needs_person": report.needing_person,
            "sections": {section.key: counts.get(section.key, 0) for section in SECTIONS},
            "cost_usd": report.spending["cost"],
            "cost_is_estimate": bool(report.spending["estimates"]),
            "has_unknown_cost": bool(report.spending["unreported"]),
            "quota_wait_seconds": report.quota_seconds,
        }

    @staticmethod
    def resolve_proven(report: load.Report) -> list[int]:
        return [entry.run.pk for entry in report.proven]

    @staticmethod
    def resolve_runs(report: load.Report) -> list[models.Run]:
        for entry in report.entries:
            vars(entry.run)["entry"] = entry  # The aliases above read it from there.
        return [entry.run for entry in report.entries]
