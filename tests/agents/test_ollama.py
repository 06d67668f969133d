"""The local agent against the real Ollama, at its default context. The model is too small to call tools."""

import os
import subprocess
from contextlib import suppress

import httpx
import pytest

from supervision.agents import chat
from supervision.agents.endpoint import Endpoint
from supervision.agents.local.history import ChatHistory
from supervision.agents.local.tools import TOOLS as AGENT_TOOLS
from supervision.engine.causes import Cause
from tests.support.agents import attempt, registry_of
from tests.support.needs import TOOLS
from tests.support.scripted_model import closed_url
from tests.support.zqk import wait_for

OLLAMA, MODEL = TOOLS / "llama/bin/ollama", TOOLS / "llama/model.gguf"
MODEL_FILE = '''FROM {model}
PARAMETER num_predict 2
PARAMETER num_thread 1
TEMPLATE """{{{{ range .Tools }}}}{{{{ . }}}}
{{{{ end }}}}{{{{ range .Messages }}}}{{{{ .Role }}}}: {{{{ .Content }}}}
{{{{ range .ToolCalls }}}}{{{{ .Function.Name }}}}{{{{ end }}}}{{{{ end }}}}assistant:"""
'''
WORDS = "The cart adds up the prices of its items, and then the tax.\n"

pytestmark = [
    pytest.mark.opt_in,
    pytest.mark.timeout(900),
    pytest.mark.skipif(
        not (OLLAMA.exists() and MODEL.exists()), reason="docs/testing.md says what to install"
    ),
]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    home, url = tmp_path_factory.mktemp("ollama"), closed_url()
    environment = {"PATH": os.defpath, "HOME": str(home), "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    (home / "Modelfile").write_text(MODEL_FILE.format(model=MODEL.resolve()))

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False).is_success

    with subprocess.Popen([OLLAMA, "serve"], env=environment) as server:
        try:
            wait_for(is_up, 60)
            subprocess.run([OLLAMA, "create", "small"], cwd=home, env=environment, check=True)
            yield f"{url}/v1"
        finally:
            server.terminate()


def test_the_context_is_found_and_long_results_are_kept_within_it(url):
    tools = [tool.schema() for tool in AGENT_TOOLS.values()]
    history = ChatHistory("Mend the cart.", tools)
    with chat.connect(Endpoint(url)) as client:
        first = chat.ask(client, "small", history.messages, tools).usage.input_tokens
        history.context_size = chat.loaded_context_size(client, "small")
        history.measure(first)
        call = {"id": "a", "type": "function", "function": {"name": "read", "arguments": "{}"}}
        result = {"role": "tool", "tool_call_id": "a", "content": WORDS * 400}
        history.add_round([{"role": "assistant", "content": "", "tool_calls": [call]}, result])
        assert history.context_size == 4096 and history.fit()
        assert first + 1000 < chat.ask(client, "small", history.messages, tools).usage.input_tokens < 3900


def test_a_task_that_does_not_fit_is_an_overflow(url, tmp_path):
    registry = registry_of(tmp_path, f'[agents.local-llm-acp]\nbase_url = "{url}"\nmodel = "small"')
    result = attempt(registry["local-llm-acp"], tmp_path, prompt=WORDS * 400, timeout_seconds=800)
    assert result.diagnosis.cause is Cause.CONTEXT_OVERFLOW and "OLLAMA_CONTEXT_LENGTH" in result.detail
