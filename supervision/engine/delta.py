"""What changed between two sets of failures."""

from collections.abc import Sequence
from dataclasses import dataclass

from supervision.engine.anchors import Anchor


@dataclass(frozen=True)
class Delta:
    fixed: tuple[Anchor, ...] = ()
    still_failing: tuple[Anchor, ...] = ()  # as they read now
    new: tuple[Anchor, ...] = ()


def compare(before: Sequence[Anchor], after: Sequence[Anchor]) -> Delta:
    earlier = {anchor.identity for anchor in before}
    later = {anchor.identity for anchor in after}
    return Delta(
        fixed=tuple(anchor for anchor in before if anchor.identity not in later),
        still_failing=tuple(anchor for anchor in after if anchor.identity in earlier),
        new=tuple(anchor for anchor in after if anchor.identity not in earlier),
    )
