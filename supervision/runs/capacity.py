"""How many more runs a project may work on at once, under its `max_concurrent_runs`."""

import math
from collections import Counter

from supervision.models import Run


class ProjectCapacity:
    """A count of the running runs, taken when it is made."""

    def __init__(self) -> None:
        running = Run.objects.filter(state=Run.State.RUNNING)
        self._running = Counter(running.values_list("project_id", flat=True))

    def free_places(self, project_id: int, limit: int | None) -> float:
        if not limit:
            return math.inf
        return max(limit - self._running[project_id], 0)

    def take_place(self, project_id: int) -> None:
        self._running[project_id] += 1
