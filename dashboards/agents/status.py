"""An agent's status comes only from what is stored, so showing it starts no program."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from django.utils import timezone

from supervision.agents.agent import Agent
from supervision.agents.probe import Probe
from supervision.agents.registry import Registry, registry_path
from supervision.engine.causes import NEEDS_ANOTHER_AGENT, Cause
from supervision.engine.records import from_plain
from supervision.models import AgentHealth, Attempt

_PROBE_LIFETIME = timedelta(hours=1)
_TONES = {  # in the order that the page lists them
    "down": "bad",
    "broken": "bad",
    "failing": "warn",
    "ready": "good",
    "not checked": "plain",
    "not installed": "plain",
}


@dataclass(frozen=True)
class AgentStatus:
    agent: Agent
    health: AgentHealth
    working: int
    needs_probe: bool

    @cached_property
    def probe(self) -> Probe | None:
        return from_plain(Probe, self.health.probe) if self.health.probe else None

    @property
    def has_recovered(self) -> bool:
        failed = self.health.failed_at
        succeeded = self.health.succeeded_at
        return bool(failed and succeeded and succeeded > failed)

    @cached_property
    def state(self) -> str:
        if self.health.is_down:
            return "down"
        if self.probe and not self.probe.is_ready:
            return "broken" if self.probe.installed else "not installed"
        if self._last_failure_persists():
            return "failing"
        return "ready" if self.probe else "not checked"

    @property
    def tone(self) -> str:
        return _TONES[self.state]

    @property
    def is_absent(self) -> bool:
        """An absent agent has nothing to show but how to install it."""
        return self.state in ("not installed", "not checked") and not (self.health.failed_at or self.working)

    def _last_failure_persists(self) -> bool:
        """Such a failure doesn't pass by itself.

        A probe sees an installation, but not a sign-in or the network.
        """
        health = self.health
        if health.cause not in NEEDS_ANOTHER_AGENT or self.has_recovered or not health.failed_at:
            return False
        is_found_since = health.probed_at is not None and health.probed_at > health.failed_at
        return not (health.cause == Cause.NOT_INSTALLED and is_found_since)


def agent_statuses(registry: Registry) -> list[AgentStatus]:
    """Lists every agent, with those that need attention first."""
    known = AgentHealth.objects.in_bulk()
    valid_since = _probes_valid_since()
    at_work = Attempt.with_running_agent().filter(run__project__demo_agents_file="")
    working = Counter(at_work.values_list("agent", flat=True))
    statuses = []
    for agent in registry:
        health = known.get(agent.id) or AgentHealth(agent=agent.id)
        needs_probe = health.probed_at is None or health.probed_at < valid_since
        statuses.append(AgentStatus(agent, health, working[agent.id], needs_probe))
    return sorted(statuses, key=lambda each: list(_TONES).index(each.state))


def _probes_valid_since() -> datetime:
    """A probe is out of date with age, or once agents.toml has changed."""
    now = timezone.now()
    try:
        edited = datetime.fromtimestamp(registry_path().stat().st_mtime, UTC)
    except OSError:
        return now - _PROBE_LIFETIME
    return edited if now - _PROBE_LIFETIME < edited <= now else now - _PROBE_LIFETIME
