"""A stored decision is read back here for its page."""

from dataclasses import dataclass
from typing import Any

from dashboards.decisions.wording import RULES, RuleWording
from supervision.engine.decision import Action, FallbackRule
from supervision.engine.durations import format_duration


@dataclass(frozen=True)
class CandidateRow:
    agent: str
    verdict: str
    tone: str
    rule: str
    why: str


@dataclass(frozen=True)
class DecisionExplanation:
    explanation: dict[str, Any]  # as `engine.decision.Ruling.to_json` wrote it

    @property
    def acts(self) -> bool:
        return self.explanation.get("action", Action.NONE) != Action.NONE

    @property
    def step(self) -> str:
        if not self.acts:
            return "Stopped"
        seconds = self.explanation["wait_seconds"]
        verb = "Switch to" if self.explanation["action"] == Action.MOVE else "Retry with"
        wait = f" after {format_duration(seconds)}" if seconds else ""
        return f"{verb} {self.explanation['agent']}{wait}"

    @property
    def rule(self) -> str:
        return self.explanation.get("rule", "")

    @property
    def rule_text(self) -> str:
        return self._wording.text

    @property
    def setting(self) -> str:
        if named := self.explanation.get("setting"):
            return named
        usual = self._wording.setting.format(stage=self.explanation.get("stage"))
        return self.would.setting if self.would and not usual else usual

    @property
    def would(self) -> "DecisionExplanation | None":
        return DecisionExplanation(would) if (would := self.explanation.get("would")) else None

    @property
    def candidates(self) -> list[CandidateRow]:
        """Lists the fallbacks that were considered, or under advise those that act would have."""
        rows = []
        first_allowed = ""
        for each in (self.would or self).explanation.get("candidates", []):
            rows.append(self._candidate_row(each, first_allowed))
            if not first_allowed and not each["rule"]:
                first_allowed = each["agent"]
        return rows

    @property
    def considered_fallbacks(self) -> bool:
        return (self.would or self).rule in ("no-fallback", "await-reset", "await-network", "wait-too-long")

    @property
    def _wording(self) -> RuleWording:
        return RULES.get(self.rule, RuleWording("", ""))

    def _candidate_row(self, candidate: dict[str, Any], earlier_pick: str) -> CandidateRow:
        agent = candidate["agent"]
        rule = candidate["rule"] or ""
        why = candidate["why"]
        if candidate["taken"]:
            if rule == FallbackRule.DOWN:
                why = f"it is back soonest: {why}"
            else:
                why = "it is the first that is allowed"
            return CandidateRow(agent, "suggested" if self.would else "chosen", "good", "", why)
        if rule:
            return CandidateRow(agent, "skipped", "warn", rule, why)
        if earlier_pick:
            return CandidateRow(agent, "allowed", "plain", "", f"{why}, but {earlier_pick} comes first")
        return CandidateRow(agent, "allowed", "plain", "", f"{why}, but a limit prevented the switch")
