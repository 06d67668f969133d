"""The demo's repository is a shop whose discount is wrong, with a night's changes and a goal."""

import json
import shlex
from dataclasses import dataclass
from datetime import date, timedelta

import tomlkit

NAME = "demo-shop"
DISCOUNT = "fix-discount"
TAX = "add-tax"
GIFT_WRAP = "add-gift-wrap"
README = "write-readme"
CART = "shop/cart.py"
TESTS = "tests/test_cart.py"
FAULTY_LINE = "    return (goods + shipping(goods)) * (100 - discount_percent) // 100"

_CART = f'''"""Prices are in cents."""

FLAT_SHIPPING = 500
FREE_SHIPPING_FROM = 5000


def subtotal(items):
    return sum(price * quantity for price, quantity in items)


def shipping(goods):
    return 0 if goods >= FREE_SHIPPING_FROM else FLAT_SHIPPING


def total(items, discount_percent=0):
    """What the customer pays."""
    goods = subtotal(items)
{FAULTY_LINE}
'''

_TESTS = """import unittest

from shop.cart import total


class TotalTest(unittest.TestCase):
    def test_small_orders_pay_for_shipping(self):
        self.assertEqual(total([(1000, 2)]), 2500)

    def test_discount_leaves_shipping_alone(self):
        self.assertEqual(total([(1000, 2)], discount_percent=10), 2300)

    def test_discount_keeps_free_shipping(self):
        self.assertEqual(total([(2500, 2)], discount_percent=10), 4500)
"""

_COUNT_UNDOCUMENTED = """import ast
from pathlib import Path

modules = [ast.parse(path.read_text()) for path in Path("shop").glob("*.py")]
functions = [node for module in modules for node in module.body if isinstance(node, ast.FunctionDef)]
print(sum(not ast.get_docstring(function) for function in functions))
"""


@dataclass(frozen=True)
class SampleChange:
    name: str
    title: str
    description: str
    task: str
    agent: str = "local-llm-acp"


CHANGES = (
    SampleChange(
        DISCOUNT,
        "Stop discounting the shipping fee",
        "A discount code takes its share off the shipping fee too, so the shop pays part of the postage.",
        "Take the discount off the goods only",
        agent="gemini-cli",  # It is not installed, so the run moves to a fallback.
    ),
    SampleChange(TAX, "Add sales tax", "The shop must show the 20% tax on a price.", "Work out the tax"),
    SampleChange(GIFT_WRAP, "Offer gift wrap", "Customers ask for it.", "Charge for each wrapped item"),
    SampleChange(README, "Write a README", "The shop has none.", "Say how to run the tests"),
)

_HARNESS = {
    "autonomyLevel": "autonomous",
    "maxStageAttempts": 5,
    "supervisor": {
        "mode": "act",
        "fallback": {"apply": ["copilot-cli-acp", "local-llm-acp"]},
        "allowProviderChange": True,
        "allowCostIncrease": False,
    },
}


def files(*, python: str) -> dict[str, str]:
    shop = {
        ".gitignore": "__pycache__/\n",
        "shop/__init__.py": "",
        CART: _CART,
        "tests/__init__.py": "",
        TESTS: _TESTS,
        "scripts/undocumented.py": _COUNT_UNDOCUMENTED,
        "zqk.toml": _settings(shlex.quote(python)),
    }
    return shop | {path: text for change in CHANGES for path, text in _plan(change).items()}


def _plan(change: SampleChange) -> dict[str, str]:
    folder = f"openspec/changes/{change.name}"
    harness = {"stepAgents": {"apply": change.agent, "verify": "local-llm-acp"}} | _HARNESS
    return {
        f"{folder}/proposal.md": f"# {change.title}\n\n{change.description}\n",
        f"{folder}/tasks.md": f"- [ ] 1.1 {change.task}\n",
        f"{folder}/harness.json": json.dumps(harness, indent=2) + "\n",
    }


def _settings(python: str) -> str:
    goal = {
        "name": "undocumented-functions",
        "description": "Functions in shop/ with no docstring",
        "command": f"{python} scripts/undocumented.py",
        "target": 0,
        "direction": "at-most",
        "start": date.today(),
        "deadline": date.today() + timedelta(days=14),
        "role": "maintainer",
    }
    return tomlkit.dumps(
        {
            # The other changes start before the discount is fixed, while its test still fails.
            "gates": [{"name": "tests", "command": f"{python} -m unittest", "known_failures": "allow"}],
            "merge": {"auto": "proven"},
            "watchdog": {"idle": "5m"},
            "roles": {"maintainer": {"agent": "local-llm-acp"}},
            "goals": [goal],
        }
    )
