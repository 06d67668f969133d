"""Logs written after each tool's layout, and model-labelled."""

from textwrap import dedent

import pytest

from supervision.engine.anchors.findings import find

RULE = "═" * 60
CASES = {  # name: log, place, test, words of the message
    "tsc in a whole docker build": (
        """
        #1 [internal] load build definition from Dockerfile
        #1 DONE 0.0s
        #2 [internal] load metadata
        #2 DONE 0.4s
        #7 [build 4/4] RUN npm run build
        #7 2.104 src/tax.ts(14,9): error TS2304: Cannot find name 'rate'.
        #7 ERROR: process "/bin/sh -c npm run build" did not complete successfully: exit code: 2
        ------
         > [build 4/4] RUN npm run build:
        2.104 src/tax.ts(14,9): error TS2304: Cannot find name 'rate'.
        ------
        Dockerfile:6
        """,
        "src/tax.ts:14",
        None,
        "Cannot find name",
    ),
    "go in docker's summary": (
        """
        ------
         > [stage-0 3/3] RUN go build ./...:
        11.20 # example.test/shop/cart
        11.20 cart/total.go:31:2: undefined: round
        ------
        Dockerfile:5
        --------------------
        ERROR: failed to solve: exit code: 1
        """,
        "cart/total.go:31",
        None,
        "undefined: round",
    ),
    "next with a dynamic route": (
        """
        Failed to compile.

        ./src/app/[locale]/(admin)/orders/[...slug]/page.tsx:42:7
        Type error: Property 'total' does not exist on type 'Order'.

          41 |   return (
        > 42 |       order.total
        """,
        "src/app/[locale]/(admin)/orders/[...slug]/page.tsx:42",
        None,
        "Property 'total'",
    ),
    "an unknown tool with a route's folder": (
        "check failed at src/routes/(app)/[id]/load.ts:8:1: no default export\n",
        "src/routes/(app)/[id]/load.ts:8",
        None,
        "no default export",
    ),
    "ghc with a code and a span": (
        """
        app/Main.hs:3:1: warning: [GHC-66111] [-Wunused-imports]
            The import of ‘Data.List’ is redundant

        app/Main.hs:(17,5)-(18,20): error: [GHC-83865]
            • Couldn't match expected type ‘Int’ with actual type ‘Bool’
        """,
        "app/Main.hs:17",
        None,
        "Couldn't match",
    ),
    "a widget that throws": (
        f"""
        00:02 +3: /srv/app/test/price_test.dart: shows the price
        ══╡ EXCEPTION CAUGHT BY WIDGETS LIBRARY ╞{RULE}
        The following _TypeError was thrown building Price(dirty):
        Null check operator used on a null value

        When the exception was thrown, this was the stack:
        #0      Price.build (package:shop/price.dart:19:31)
        #1      StatelessElement.build (package:flutter/src/widgets/framework.dart:5550:49)
        {RULE}
        00:02 +3 -1: /srv/app/test/price_test.dart: shows the price [E]
          Test failed. See exception logs above.
        """,
        "lib/price.dart:19",
        "shows the price",
        "Null check",
    ),
    "plain dart": (
        """
        00:00 +0 -1: adds tax [E]
          Expected: <12>
            Actual: <10>

          package:matcher                 expect
          test/tax_test.dart 7:5          main.<fn>
        """,
        "test/tax_test.dart:7",
        "adds tax",
        "Expected: <12>",
    ),
    "cypress with a named bundle": (
        """
        > cypress run

          Running:  pay.cy.ts

          0 passing (4s)
          1 failing

          1) Paying
               takes a card:
             CypressError: `cy.click()` failed because this element is disabled
              at ensureEnabled (http://localhost:3000/__cypress/runner/cypress_runner.js:1400:9)
              at Context.eval (webpack://@shop/web/./cypress/e2e/pay.cy.ts:11:20)
        """,
        "cypress/e2e/pay.cy.ts:11",
        "takes a card",
        "is disabled",
    ),
    "two packages' lines, interleaved": (
        """
        apps/web lint$ eslint .
        libs/tax lint$ eslint .
        apps/web lint: /srv/app/apps/web/src/a.js
        libs/tax lint: Done
        apps/web lint:   4:7  error  'x' is not defined  no-undef
        apps/web lint: Failed
        """,
        "/srv/app/apps/web/src/a.js:4",
        None,
        "is not defined",
    ),
    "jest in one package of many": (
        """
        libs/tax test:unit$ jest
        apps/web test:unit$ jest
        libs/tax test:unit: FAIL src/tax.test.js
        apps/web test:unit: PASS src/page.test.js
        libs/tax test:unit:   ● rounds up
        libs/tax test:unit:     expect(received).toBe(expected)
        libs/tax test:unit:       at Object.toBe (src/tax.test.js:5:20)
        libs/tax test:unit: Failed
        """,
        "libs/tax/src/tax.test.js:5",
        "rounds up",
        "toBe",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_first_anchor(name):
    log, place, test, words = CASES[name]
    first = find([dedent(log)], command="make check", exit_code=1).anchors[0]
    assert (f"{first.file}:{first.line}", first.test) == (place, test)
    assert words in first.message
