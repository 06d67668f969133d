"""The docs page offers these bodies to try. Without one it makes up values, which are refused."""

from typing import Any

from supervision.workspace.files.save import ABSENT

# By the name of the body's schema. Each fits a first project, with a change "fix-cart" and no settings yet.
EXAMPLES: dict[str, dict[str, Any]] = {
    "ProjectPath": {"path": "~/shop"},
    "NewChange": {"title": "Fix cart", "description": "The total ignores the discount."},
    "NewList": {"text": "- Round the total\n- Add a CSV export\n"},
    "RunAll": {"dry_run": True},
    "NewRun": {"project_id": 1, "change": "fix-cart"},
    "NewHarness": {"harness": {"maxStageAttempts": 3}, "fingerprint": ABSENT},
    "NewSettings": {"text": '[[gates]]\nname = "tests"\ncommand = "make test"\n', "fingerprint": ABSENT},
    "NewComment": {"file": "cart.py", "line": 12, "remark": "Round once, at the end."},
    "Nothing": {},
    "RunNote": {"note": "Leave the public functions as they are."},
    "Retry": {"note": "The discount comes before the tax."},
    "Update": {},
    "Merge": {},
    "ProvenRuns": {"project_id": 1},
    "PermissionAnswer": {"request_id": 1, "granted": False},
    "Answer": {"text": "Round half up, as invoices do."},
    "Say": {"text": "Keep the old name as an alias."},
    "HumanTask": {"task": "1.2 **Human-only**: look at the page"},
    "Value": {"value": 81.5},
    "Note": {"text": "Tests that only import a module raise coverage and show nothing."},
}
