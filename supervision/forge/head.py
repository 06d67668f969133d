"""How a pull request's head commit stands: its checks, whose fault a failure is, and its conflicts."""

from collections.abc import Iterator
from functools import cached_property

from supervision.forge.feedback import FailedCheck, Item, Update
from supervision.forge.poll import Poll
from supervision.models import Run
from supervision.runs.config import branch_of
from supervision.runs.execution.issue_branch import fetch_into
from supervision.runs.issues.target import Target
from supervision.runs.issues.wording import PROOF_CONTEXT
from supervision.workspace.forge.records import Check, PullRequest


class Head:
    def __init__(self, poll: Poll, run: Run, request: PullRequest) -> None:
        self._poll = poll
        self._run = run
        self._request = request
        self.checks = self._checks_of(request.head)

    def in_state(self, state: str) -> list[Check]:
        return [each for each in self.checks if each.state == state]

    def is_the_bases_fault(self, check: Check) -> bool:
        return "failed" in (self.on_base.get(check.name), self._on_target.get(check.name))

    @cached_property
    def on_base(self) -> dict[str, str]:
        """This has the state of each check on the commit that the run is built on."""
        return {each.name: each.state for each in self._checks_of(self._run.base_commit)}

    @cached_property
    def target(self) -> Target:
        return Target(self._poll.repository, self._request, self._fetched_target)

    def items(self) -> Iterator[Item]:
        """Each has the head for its digest, so nothing about an older commit counts."""
        head = self._request.head
        failed = self.in_state("failed")
        for check in failed:
            if not self.is_the_bases_fault(check):
                yield FailedCheck(f"check {check.name}", head, check)
        if self.target.has_conflict:
            yield Update("update", head, f"a conflict with {self._run.base_branch}")
        elif any(map(self._is_fixed_on_the_target, failed)):
            yield Update("update", head, f"a fix that {self._run.base_branch} has gained")

    def _fetched_target(self) -> str:
        repository = self._poll.repository
        known = repository.find(self._target_tip)
        return known or fetch_into(branch_of(self._run, repository), self._run.base_branch)

    def _checks_of(self, commit: str) -> list[Check]:
        """ZQK's own status is no sign that CI has run, and never starts a round."""
        return [each for each in self._poll.client.checks(commit) if each.name != PROOF_CONTEXT]

    @cached_property
    def _target_tip(self) -> str:
        return self._poll.tips.get(self._run.base_branch) or self._run.base_commit

    @cached_property
    def _on_target(self) -> dict[str, str]:
        if self._target_tip == self._run.base_commit:
            return self.on_base
        return {each.name: each.state for each in self._checks_of(self._target_tip)}

    def _is_fixed_on_the_target(self, check: Check) -> bool:
        return (self.on_base.get(check.name), self._on_target.get(check.name)) == ("failed", "passed")
