"""A page holds its generated parts between two comments. The rest of it is written by hand."""

import re

from supervision.runs.audit_kinds import AuditKind
from tests.docs import commands, settings
from tests.support.needs import ROOT


def audit_kinds():
    return ", ".join(f"`{kind}`" for kind in AuditKind)


PAGES = {
    "docs/reference/cli.md": {"commands": commands.reference},
    "docs/reference/configuration.md": {
        "zqk.toml": settings.project_settings,
        "agents.toml": settings.agent_settings,
        "variables": settings.variables,
    },
    "docs/operate/audit.md": {"audit kinds": audit_kinds},
}


def regenerated(name):
    text = (ROOT / name).read_text()
    for part, generate in PAGES[name].items():
        start = f"<!-- `make docs` writes this from the code: {part} -->"
        found = re.search(f"{re.escape(start)}(.*?)<!-- end -->", text, re.DOTALL)
        assert found, f"{name} has lost the comments around its {part}."
        text = f"{text[: found.start(1)]}\n\n{generate()}\n\n{text[found.end(1) :]}"
    return text
