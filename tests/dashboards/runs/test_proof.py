"""Proof on the run page and the board, from a real run."""

import pytest

from dashboards.runs.diffs import file_id
from supervision.models import Attempt
from tests.support.cart import FIX, TEST_TOTAL, make_cart, replacing
from tests.support.pages import signed_in, words_of
from tests.support.repos import commit_on
from tests.support.zqk import add_change


@pytest.mark.slow
def test_the_pages_show_the_level_its_tests_each_concern_and_where_a_failure_leads(loop, tmp_path):
    repo = make_cart(tmp_path)
    skip = replacing("test_cart.py", "    def test_tax", "    @unittest.skip('x')\n    def test_tax")
    tries = [replacing("cart.py", "+ 1", "+ 10"), FIX + replacing("cart.py", ")0", ")") + skip]
    loop.actor(apply=tries, verify="echo '<b>Why</b> the skip? It is not needed.'")
    add_change(repo, maxStageAttempts=2)
    assert loop.run(repo).code == 0
    client = signed_in("viewer")

    page = client.get("/runs/1/")
    for words in ("proven", f"{TEST_TOTAL} red before", "1 concern", "no verdict <b>Why</b> the skip?"):
        assert words in words_of(page)
    assert f'href="/runs/1/files/?page=1#{file_id("test_cart.py")}-' in page.text
    assert "proven 1 concern" in words_of(client.get("/"))

    first = Attempt.objects.first().pk
    gates = client.get(f"/runs/1/gates/?attempt={first}")
    assert f'#{file_id("cart.py")}-2">total in cart.py:2</a>' in gates.text

    commit_on(repo, "zqk/fix", {"more.py": ""})
    words = words_of(client.get("/runs/1/"))
    assert "The proof is out of date" in words and "red before" not in words
