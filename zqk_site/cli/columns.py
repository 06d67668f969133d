from collections.abc import Sequence

from supervision.engine.text import one_line
from zqk_site.cli.terminal import say

_WIDEST_CELL = 120


def say_table(rows: Sequence[Sequence[object]]) -> None:
    """Prints each row on one line, whatever its cells hold."""
    cells = [[one_line(str(cell), _WIDEST_CELL) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
