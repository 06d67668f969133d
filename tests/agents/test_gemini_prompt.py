import os

import pytest

from supervision.agents.registry import load_registry
from tests.support.agents import attempt
from tests.support.isolation import isolated
from tests.support.real_agents import point_at
from tests.support.repos import make_repo
from tests.support.scripted_model import Say, ScriptedModel


def test_only_gemini_is_given_escaped_at_signs_and_only_where_there_are_some():
    gemini, claude = (load_registry()[name] for name in ("gemini-cli", "claude-cli"))
    assert gemini.standard_input("+@Test a @ b").startswith(b"+\\@Test a @ b\n")
    assert (gemini.standard_input("Plain."), claude.standard_input("@Test")) == (b"Plain.", b"@Test")


@pytest.mark.slow
@pytest.mark.real_agent
@pytest.mark.parametrize("agent", ["gemini-cli"])
@isolated
def test_a_word_after_an_at_sign_is_not_replaced_with_a_file(tmp_path, agent):
    make_repo(tmp_path / "tree", {"CartTest.java": "a pelican", "a.txt": "a pelican"})
    with ScriptedModel(Say("Done.")) as model:
        point_at(agent, model.url)
        attempt(load_registry()[agent], tmp_path, prompt="+  @Test\nSee @a.txt", environment=dict(os.environ))
    assert "@Test\\nSee" in model.requests[0].text and "pelican" not in model.requests[0].text
