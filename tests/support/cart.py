"""A small Python project with real tests, whose `total` has a bug that one of them shows."""

import shlex

from tests.support.repos import make_repo

GATE = '[[gates]]\nname = "tests"\ncommand = "python -m unittest"\n'
CART = "def total(prices):\n    return sum(prices) + 1\n\n\ndef tax(cents):\n    return cents // 5\n"
TESTS = """\
import unittest

from cart import tax, total


class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2]), 3)

    def test_tax(self):
        self.assertEqual(tax(100), 20)
"""
TEST_TOTAL = "test_cart.py::Cart::test_total"
APPROVE = "echo It does what was asked.; echo 'Verdict: approved'"


def replacing(path, old, new):
    """Returns a step of a scripted agent."""
    edit = (
        "import sys; _, p, old, new = sys.argv; t = open(p).read(); open(p, 'w').write(t.replace(old, new))"
    )
    return shlex.join(["python", "-S", "-c", edit, path, old, new]) + "; tick; "


FIX = replacing("cart.py", " + 1", "")
BEND = replacing("test_cart.py", "2]), 3)", "2]), 4)")
UNBEND = replacing("test_cart.py", "2]), 4)", "2]), 3)")
# With this, the base has a second bug, which the change is not about.
ANOTHER_BUG = {"cart.py": CART.replace("// 5", "// 4")}


def make_cart(folder, files=None):
    standard = {"cart.py": CART, "test_cart.py": TESTS, "zqk.toml": GATE, ".gitignore": "__pycache__/\n"}
    return make_repo(folder / "cart", standard | (files or {}))
