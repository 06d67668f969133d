from pathlib import Path

import pytest

from supervision.engine.anchors.findings import find

# Real tools' output on projects with one seeded fault.
RECORDED = {  # log: place, test, code
    "address-sanitizer": ("a.c:4", None, None),
    "ava": ("test/u.test.mjs:4", "adds up", None),
    "bandit": ("a.py:3", None, "B307"),
    "bash": ("a.sh:3", None, None),
    "bats": ("t.bats:5", "adds up", None),
    "biome": ("a.js:3", None, "lint/suspicious/noDebugger"),
    "bun": ("src/u.js:2", "has a (name)", None),
    "c-assert": ("a.cpp:4", None, None),
    "cargo-json": ("src/lib.rs:2", None, "E0308"),
    "cargo-should-panic": ("src/lib.rs:3", "a", None),
    "catch": ("a.cpp:4", "adds up", None),
    "cmake": ("CMakeLists.txt:3", None, None),
    "doctest": ("a.py:3", "a.f", None),
    "esbuild": ("src/u.js:2", None, None),
    "eslint-json": ("a.js:2", None, "no-undef"),
    "go-race": ("a_test.go:5", "TestA", None),
    "go-timeout": ("a_test.go:5", "TestA", None),
    "gotestsum": ("a_test.go:6", "TestA", None),
    "gtest": ("a.cpp:4", "M.Adds", None),
    "gxx-template": ("a.cpp:5", None, None),
    "jasmine": ("src/u.js:2", "users inner has a (name)", None),
    "jest": ("src/u.js:2", "has a (name)", None),
    "jest-missing-module": ("src/u.js:2", None, None),
    "junit-4": ("T.java:5", "adds", None),
    "junit-5": ("T.java:4", "adds", None),
    "make-missing-program": ("Makefile:3", None, None),
    "maven-compiler": ("src/main/java/com/a/U.java:3", None, None),
    "minitest": ("t.rb:4", "test_a", None),
    "mocha": ("src/u.js:2", "has a (name)", None),
    "mocha-missing-module": ("src/u.js:2", None, "MODULE_NOT_FOUND"),
    "mocha-syntax": ("src/u.js:2", None, None),
    "node-spec-syntax": ("src/u.js:2", None, None),
    "node-tap-syntax": ("src/u.js:2", None, None),
    "node-throws-string": ("a.js:2", None, None),
    "oxlint": ("a.js:3", None, "eslint(no-debugger)"),
    "phpunit": ("ATest.php:5", "testAdds", None),
    "prettier": ("src/u.js:2", None, None),
    "prove": ("t/a.t:3", "adds", None),
    "pylint": ("a.py:5", None, "E0602"),
    "pyright": ("a.py:5", None, "reportUndefinedVariable"),
    "pytest-subtest": ("test_a.py:6", "test_a", None),
    "rspec": ("lib/u.rb:2", "U has a name", None),
    "shellcheck": ("a.sh:3", None, "SC1073"),
    "stylelint": ("a.css:2", None, "color-no-invalid-hex"),
    "tape": ("test/u.test.js:3", "adds up", None),
    "testify": ("a_test.go:6", "TestA", None),
    "tsc-pretty": ("a.ts:2", None, "TS2322"),
    "ty": ("a.py:5", None, "unresolved-reference"),
    "uvu": ("test/u.test.js:3", "adds up", None),
    "vitest-syntax": ("src/u.ts:2", None, None),
}
# Written after the tools' usual layout, not recorded.
WRITTEN = {  # log, place, test
    "gradle": (
        "CartTest > adds() FAILED\n    org.opentest4j.AssertionFailedError at CartTest.java:12\n",
        "CartTest.java:12",
        "adds",
    ),
    "surefire 3": (
        "[ERROR] Tests run: 1, Failures: 1, Time elapsed: 0.1 s <<< FAILURE! -- in a.CartTest\n"
        "[ERROR] a.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!\njava.lang.AssertionError: no\n"
        "\tat org.junit.Assert.fail(Assert.java:89)\n\tat a.CartTest.adds(CartTest.java:12)\n",
        "CartTest.java:12",
        "adds",
    ),
    "nextest": (
        "        FAIL [   0.004s] shop tests::adds\n    thread 'tests::adds' panicked at src/lib.rs:9:5:\n"
        "    no\n     Summary [   0.005s] 2 tests run: 1 passed, 1 failed\n",
        "src/lib.rs:9",
        "adds",
    ),
    "playwright": (
        "  1) [chromium] › a.spec.ts:3:5 › cart › adds ───\n\n    Error: no\n\n"
        "        at /srv/app/a.spec.ts:7:9\n\n  1 failed\n",
        "a.spec.ts:7",
        "adds",
    ),
    "deno": (
        " ERRORS \n\nadds => ./a_test.ts:3:6\nerror: AssertionError: no\n"
        "    at assertEquals (https://jsr.io/@std/assert/1.0.0/equals.ts:47:9)\n"
        "    at file:///srv/app/a_test.ts:4:3\n\n FAILURES \n",
        "a_test.ts:4",
        "adds",
    ),
    "dotnet": (
        "  Failed Shop.CartTests.Adds [3 ms]\n  Error Message:\n   Assert.Equal() Failure\n  Stack Trace:\n"
        "     at Shop.CartTests.Adds() in /srv/app/CartTests.cs:line 12\n",
        "CartTests.cs:12",
        "Shop.CartTests.Adds",
    ),
    "exunit": (
        "  1) test adds (CartTest)\n     test/cart_test.exs:4\n     Assertion with == failed\n"
        "     stacktrace:\n       test/cart_test.exs:5: (test)\n",
        "test/cart_test.exs:5",
        "adds",
    ),
    "xctest": (
        "Test Case 'CartTests.testAdds' started\nCartTests.swift:8: error: CartTests.testAdds : failed\n",
        "CartTests.swift:8",
        "CartTests.testAdds",
    ),
    "dart": (
        "00:00 +0 -1: adds [E]\n  Expected: <2>\n  package:matcher  expect\n  test/a_test.dart 6:5  main\n",
        "test/a_test.dart:6",
        "adds",
    ),
    "doctest for C++": (
        "[doctest] run\na.cpp:3:\nTEST CASE:  adds\n\na.cpp:5: ERROR: CHECK( 1 == 2 ) is NOT correct!\n",
        "a.cpp:5",
        "adds",
    ),
    "unity": ("test/a.c:8:test_adds:FAIL: Expected 2 Was 1\n", "test/a.c:8", "test_adds"),
    "boost": ('a.cpp(8): error: in "cart/adds": check 1 == 2 has failed\n', "a.cpp:8", "cart/adds"),
    "kotlin": ("w: a.kt: (1, 1): old\ne: file:///srv/app/A.kt:4:9 Unresolved reference\n", "A.kt:4", None),
    "a tool that nothing knows": (
        "warning: rules/old.dsl:1 is deprecated\nFATAL unknown field at rules/tax.dsl:14\n",
        "rules/tax.dsl:14",
        None,
    ),
}


def first_anchor(log):
    return find([log], command="make test", exit_code=1).anchors[0]


@pytest.mark.parametrize("name", RECORDED)
def test_the_first_anchor_is_the_seeded_fault(name):
    anchor = first_anchor((Path(__file__).parent / "logs" / f"{name}.log").read_text())
    assert (anchor.place.removeprefix("/srv/app/"), anchor.test, anchor.code) == RECORDED[name]


@pytest.mark.parametrize("name", WRITTEN)
def test_further_layouts_are_read(name):
    log, *expected = WRITTEN[name]
    anchor = first_anchor(log)
    assert [anchor.place.removeprefix("/srv/app/"), anchor.test] == expected
