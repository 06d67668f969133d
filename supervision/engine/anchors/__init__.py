"""Why the work failed, taken from a gate's output. `findings.find` reads a log; `formats` lists the tools."""

from supervision.engine.anchors.anchor import Anchor, Findings

__all__ = ["Anchor", "Findings"]
