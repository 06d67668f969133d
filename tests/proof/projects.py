"""One small shop for each test runner. Its `total` forgets the quantity, and a test of that is red."""

from dataclasses import dataclass, replace

from tests.support import needs

JS_TOOLS = needs.TOOLS / "js" / "node_modules"
# The plugins of ZQK's own tests would take most of each run's time.
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"


@dataclass(frozen=True)
class Project:
    command: str
    files: dict
    code: str  # the file that holds `total`
    tests: str
    red_test: str  # the text of the test that is red
    fix: tuple  # the text to replace in the code, and with what
    program: str = ""
    settings: str = ""
    gate: str = ""  # more keys of the gate

    def green(self):
        """The same with no test of the bug."""
        return self.having({self.tests: self.files[self.tests].replace(self.red_test, "")})

    def fixed(self):
        return self.having({self.code: self.files[self.code].replace(*self.fix)})

    def having(self, files, **changes):
        return replace(self, files=self.files | files, **changes)

    def run_by(self, command, files=None):
        return self.having(files or {}, command=command)


_PYTHON = """def total(items):
    return sum(price for price, count in items)


def label(name):
    return name.title()
"""
_PYTHON_FIX = ("sum(price for", "sum(price * count for")
_PYTEST_RED = """

def test_quantity():
    assert cart.total([]) == 0
    assert cart.total([(20, 3)]) == 60
"""
pytest_shop = Project(
    PYTEST,
    {
        "cart.py": _PYTHON,
        "tests/test_cart.py": """import pytest

import cart


@pytest.mark.parametrize("price", [5, 7])
def test_one(price):
    assert cart.total([(price, 1)]) == price


def test_label():
    assert cart.label("tea pot") == "Tea Pot"
"""
        + _PYTEST_RED,
    },
    "cart.py",
    "tests/test_cart.py",
    _PYTEST_RED,
    _PYTHON_FIX,
)

_UNITTEST_RED = """
    def test_quantity(self):
        self.assertEqual(cart.total([]), 0)
        self.assertEqual(cart.total([(20, 3)]), 60)
"""
unittest_shop = Project(
    "python -m unittest",
    {
        "cart.py": _PYTHON,
        "test_cart.py": """import unittest

import cart


class CartTest(unittest.TestCase):
    def test_one(self):
        self.assertEqual(cart.total([(5, 1)]), 5)

    def test_label(self):
        self.assertEqual(cart.label("tea pot"), "Tea Pot")
"""
        + _UNITTEST_RED,
    },
    "cart.py",
    "test_cart.py",
    _UNITTEST_RED,
    _PYTHON_FIX,
)

_JS_RED = """  it("counts the quantity", () => {
    assert.equal(cart.total([]), 0);
    assert.equal(cart.total([[20, 3]]), 60);
  });
"""


def _javascript(runner, preamble=""):
    return Project(
        "npm test",
        {
            ".gitignore": "node_modules\n",
            "package.json": f'{{"name": "shop", "scripts": {{"test": "{runner}"}}}}',
            "cart.js": """function total(items) {
  return items.reduce((sum, [price, count]) => sum + price, 0);
}
function label(name) {
  return name.toUpperCase();
}
module.exports = { total, label };
""",
            "test/cart.test.js": preamble
            + """const assert = require("assert");
const cart = require("../cart.js");

describe("cart", () => {
  it("has a label", () => {
    assert.equal(cart.label("tea"), "TEA");
  });
"""
            + _JS_RED
            + "});\n",
        },
        "cart.js",
        "test/cart.test.js",
        _JS_RED,
        ("sum + price", "sum + price * count"),
        program="npm",
        settings=f'setup = "ln -sfn {JS_TOOLS} node_modules"\n',
    )


node_shop = _javascript("node --test", 'const { describe, it } = require("node:test");\n').run_by(
    "node --test"
)
mocha_shop = _javascript("mocha")
jest_shop = _javascript("jest")
vitest_shop = _javascript("vitest run --globals")

_GO_RED = """
func TestQuantity(t *testing.T) {
	if got := Total(20, 3); got != 60 {
		t.Errorf("got %d, want 60", got)
	}
}
"""
go_shop = Project(
    "go test ./...",
    {
        "go.mod": "module shop\n\ngo 1.19\n",
        "cart/cart.go": "package cart\n\nfunc Total(price, count int) int {\n\treturn price\n}\n",
        "cart/cart_test.go": """package cart

import "testing"

func TestOne(t *testing.T) {
	for name, price := range map[string]int{"tea": 5, "pot": 7} {
		t.Run(name, func(t *testing.T) {
			if Total(price, 1) != price {
				t.Fatal("wrong")
			}
		})
	}
}
"""
        + _GO_RED,
    },
    "cart/cart.go",
    "cart/cart_test.go",
    _GO_RED,
    ("return price", "return price * count"),
    program="go",
)

_RUST_RED = """
    #[test]
    fn quantity() {
        assert_eq!(total(20, 3), 60);
    }
"""
cargo_shop = Project(
    "cargo test -q",
    {
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": """pub fn total(price: u32, count: u32) -> u32 {
    price + 0 * count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one() {
        assert_eq!(total(5, 1), 5);
    }
"""
        + _RUST_RED
        + "}\n",
    },
    "src/lib.rs",
    "src/lib.rs",
    _RUST_RED,
    ("price + 0 * count", "price * count"),
    program="cargo",
)
