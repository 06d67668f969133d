"""A seeded past of any size: runs with their attempts, decisions and a sound audit chain."""

import json
import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from supervision.engine.causes import Cause
from supervision.engine.decision import Failure, preview
from supervision.engine.harness import Harness
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.engine.settings import ProjectSettings
from supervision.engine.stages import StageName
from supervision.models import Attempt, AuditEntry, AuditHead, Change, Decision, Run, Stage

AGENTS = ["claude-cli"] * 5 + ["codex-cli"] * 2 + ["gemini-cli", "opencode-cli", "local-llm-acp"]
HARNESS = {
    "maxStageAttempts": 5,
    "supervisor": {
        "mode": "act",
        "allowProviderChange": True,
        "fallback": {"apply": ["copilot-cli-acp", "local-llm-acp", "local-llm"]},
    },
}
EVIDENCE = {
    Cause.GATE_FAILED: "tests/test_cart.py:41: assert 90 == 81",
    Cause.RATE_LIMITED: "API Error: 429 Too many requests. Try again in 20 seconds.",
    Cause.QUOTA: "You've hit your usage limit. Resets at 3pm.",
    Cause.NOT_SIGNED_IN: "Not logged in. Please run /login",
    Cause.SERVER_ERROR: "API Error: 529 Overloaded",
    Cause.UNKNOWN: "",
}
_CAUSE_WEIGHTS = (24, 8, 3, 1, 3, 2)
_TOPICS = (
    "fix-cart-total",
    "add-coupons",
    "export-invoices",
    "speed-up-search",
    "upgrade-django",
    "dark-mode",
)


def decided(cause, agent, harness=HARNESS, attempt=1, **failure):
    """The fields of a Decision row, from the real rules."""
    failed = Failure(StageName.APPLY, agent, cause, **failure)
    answer = preview(failed, Harness.from_merged(harness), BUILT_IN_PROFILES, attempt=attempt)
    return {
        "action": answer.action,
        "cause": cause,
        "evidence": EVIDENCE.get(cause, ""),
        "from_agent": agent,
        "to_agent": answer.agent or "",
        "reason": answer.reason,
        "explanation": answer.to_json(),
    }


@transaction.atomic
def add_history(projects, runs, days):
    """That many ended runs, oldest first, spread over that many days."""
    history, chance, now = _History(), random.Random(1), timezone.now()
    for number, age in enumerate(sorted((chance.uniform(0, days) for _ in range(runs)), reverse=True)):
        name = f"{chance.choice(_TOPICS)}-{number}"
        history.add_run(chance, chance.choice(projects), name, now - timedelta(days=age))
    history.save()


class _History:
    def __init__(self):
        self.rows = {model: [] for model in (Change, Run, Stage, Attempt, Decision)}
        self.happenings = []

    def add_run(self, chance, project, name, at):
        run = self._add(
            Run,
            project=project,
            change=self._add(Change, project=project, name=name),
            started_by=chance.choice(["owner", "night-shift"]),
            harness=HARNESS,
            settings=ProjectSettings().to_json(),
            base_commit="0" * 40,
            base_branch="main",
            branch=f"zqk/{name}",
            stage="apply",
            agent=chance.choice(AGENTS),
            created_at=at,
            state_since=at,
            last_event_at=at,
        )
        self.happenings.append(
            (run, run.started_by, "run-started", f"{run.started_by} started {name}.", None)
        )
        stage = self._add(Stage, run=run, name="apply", position=0, state="passed")
        while run.is_live:
            self._add_attempt(chance, run, stage)
        self.happenings.append((run, "supervisor", f"run-{run.state}", run.reason, None))

    def _add_attempt(self, chance, run, stage):
        run.attempt_number += 1
        cause = chance.choices(list(EVIDENCE), _CAUSE_WEIGHTS)[0] if chance.random() < 0.45 else ""
        worked, profile = cause in ("", Cause.GATE_FAILED), BUILT_IN_PROFILES[run.agent]
        attempt = self._add(
            Attempt,
            run=run,
            stage=stage,
            number=run.attempt_number,
            agent=run.agent,
            prompt="Do the tasks.",
            uses_agent=True,
            outcome="failed" if cause else "completed",
            cause=cause,
            agent_finished=worked,
            code_id="code" if worked else "",
            cost_usd=round(chance.uniform(0.1, 1.5), 2) if worked and profile.reports_cost else None,
            output_tokens=chance.randrange(2_000, 60_000) if worked else None,
            active_seconds=chance.uniform(60, 600) if worked else 3,
            started_at=run.created_at,
            ended_at=run.created_at,
        )
        run.has_unknown_cost |= worked and not (profile.reports_cost or profile.is_free)
        if cause:
            self._add_decision(run, attempt)
        else:
            run.state, run.reason = "completed", "Every gate passed."
            run.tree = run.passed_tree = run.tree or "tree"
            run.passed_recipes = None
            run.disposition = "merged" if chance.random() < 0.8 else ""

    def _add_decision(self, run, attempt):
        fields = decided(attempt.cause, run.agent, attempt=attempt.number)
        decision = self._add(Decision, run=run, stage=attempt.stage, attempt=attempt, **fields)
        decision.created_at = run.created_at
        self.happenings.append((run, "supervisor", "decision", decision.reason, decision))
        if decision.to_agent:
            run.agent, run.rescued = decision.to_agent, True
        else:
            run.state, run.reason, attempt.stage.state = "failed", decision.reason, "failed"

    def _add(self, model, **fields):
        self.rows[model].append(model(**fields))
        return self.rows[model][-1]

    def save(self):
        for model, rows in self.rows.items():
            model.objects.bulk_create(rows)
        head, entries = AuditHead.objects.get_or_create(pk=1)[0], []
        for run, actor, kind, reason, decision in self.happenings:
            entry = AuditEntry(
                seq=head.seq + 1,
                at=run.created_at,
                actor=actor,
                kind=kind,
                project_path=run.project.path,
                change=run.change.name,
                run_id=run.pk,
                stage=run.stage,
                reason=reason,
                data_json=json.dumps({"decision": decision.pk, "cause": decision.cause} if decision else {}),
                previous_hash=head.hash,
            )
            head.seq, head.hash = entry.seq, entry.compute_hash()
            entry.hash = head.hash
            entries.append(entry)
        AuditEntry.objects.bulk_create(entries)
        head.save()
