import re
from dataclasses import dataclass
from functools import cached_property

from supervision.engine.causes import Cause


@dataclass(frozen=True)
class Signal:
    """Wording that shows a cause. The pattern is a regular expression, searched for in any case."""

    cause: Cause
    pattern: str
    fix: str = ""  # where empty, the cause's usual fix for the agent is shown

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE | re.MULTILINE)
