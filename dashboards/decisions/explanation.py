"""A stored decision, read back for its page."""

from dataclasses import dataclass
from typing import Any

from dashboards.decisions.wording import RULES, Rule
from supervision.engine.decision import Action, Obstacle
from supervision.engine.durations import format_duration


@dataclass(frozen=True)
class Weighed:
    agent: str
    verdict: str
    tone: str
    rule: str
    why: str


@dataclass(frozen=True)
class DecisionExplanation:
    explanation: dict[str, Any]  # as `engine.decision.Decision.to_json` wrote it

    @property
    def acts(self) -> bool:
        return self.explanation.get("action", Action.NONE) != Action.NONE

    @property
    def step(self) -> str:
        if not self.acts:
            return "No repeat or move"
        seconds = self.explanation["wait_seconds"]
        verb = "Move to" if self.explanation["action"] == Action.MOVE else "Repeat on"
        return f"{verb} {self.explanation['agent']}{f' after {format_duration(seconds)}' if seconds else ''}"

    @property
    def rule(self) -> str:
        return self.explanation.get("rule", "")

    @property
    def rule_says(self) -> str:
        return self._wording.says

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
    def candidates(self) -> list[Weighed]:
        """Under advise, those that act would have weighed."""
        weighed = []
        pick = ""
        for each in (self.would or self).explanation.get("candidates", []):
            weighed.append(self._weighed(each, pick))
            pick = pick or ("" if each["rule"] else each["agent"])
        return weighed

    @property
    def sought_a_fallback(self) -> bool:
        return (self.would or self).rule in ("no-fallback", "await-reset", "await-network", "wait-too-long")

    @property
    def _wording(self) -> Rule:
        return RULES.get(self.rule, Rule("", ""))

    def _weighed(self, candidate: dict[str, Any], earlier_pick: str) -> Weighed:
        agent = candidate["agent"]
        rule = candidate["rule"] or ""
        why = candidate["why"]
        if candidate["taken"]:
            why = (
                f"it is back soonest: {why}"
                if rule == Obstacle.DOWN
                else "it is the first that no rule stops"
            )
            return Weighed(agent, "would be taken" if self.would else "taken", "good", "", why)
        if rule:
            return Weighed(agent, "passed over", "warn", rule, why)
        if earlier_pick:
            return Weighed(agent, "allowed", "plain", "", f"{why}, but {earlier_pick} comes first")
        return Weighed(agent, "allowed", "plain", "", f"{why}, but a limit stopped the move")
