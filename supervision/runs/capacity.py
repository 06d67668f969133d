"""How many more runs a project may work on at once, under its `max_concurrent_runs`."""

from collections import Counter

from supervision.engine.settings import concurrent_runs
from supervision.models import Run


class ProjectCapacity:
    """A count of the running runs, taken when it is made. One that waits for a person holds no place."""

    def __init__(self) -> None:
        running = Run.objects.filter(state=Run.State.RUNNING).exclude(need=Run.Need.PERMISSION)
        self._running = Counter(running.values_list("project_id", flat=True))

    def free_places(self, project_id: int, stored_limit: int | None) -> int:
        return max(concurrent_runs(stored_limit) - self._running[project_id], 0)

    def take_place(self, project_id: int) -> None:
        self._running[project_id] += 1
