"""The local agent against llama.cpp's real server. The model is tiny, so this tests only the wire."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest

from supervision.agents.contract import Ending
from supervision.agents.probe import probe
from supervision.engine.causes import Cause
from supervision.engine.transcript import EntryKind
from tests.support.agents import Ear, attempt, registry_of
from tests.support.needs import TOOLS
from tests.support.scripted_model import Raw, ScriptedModel, closed_url

SERVER, MODEL = TOOLS / "llama/bin/llama-server", TOOLS / "llama/model.gguf"
COUNT = "Write a numbered list of 100 animals, one on each line."
# The model's own chat template knows no tools, so the server would never look for a call.
TEMPLATE = """\
{%- if tools %}<|im_start|>system
{% for tool in tools %}{{ tool | tojson }}
{% endfor %}<|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or "" }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""

pytestmark = [
    pytest.mark.opt_in,
    pytest.mark.skipif(
        not (SERVER.exists() and MODEL.exists()), reason="docs/testing.md says what to install"
    ),
]


@contextmanager
def llama(*flags):
    url = closed_url()
    command = [SERVER, "-m", MODEL, "--host", "127.0.0.1", "--port", url.rpartition(":")[2], "--jinja"]
    command += ["--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--temp", "0", *flags]
    with subprocess.Popen(command, env={"PATH": os.defpath}) as server:
        try:
            while not is_ready(url):
                assert server.poll() is None
                time.sleep(0.1)
            yield url, server
        finally:
            server.kill()


def is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success


def local(folder, url, agent="local-llm"):
    return registry_of(folder, f'agents.{agent}.base_url = "{url}"')[agent]


def test_a_reply_is_streamed_with_its_tokens(tmp_path):
    with llama() as (url, _):
        assert probe(local(tmp_path, url), {}).is_ready
        result = attempt(local(tmp_path, url), tmp_path, prompt="What is the capital of France?")
    assert result.ending is Ending.SUCCEEDED and "Paris" in result.said
    assert result.usage.input_tokens > 0 and result.usage.output_tokens > 0


def test_a_prompt_longer_than_the_context_is_an_overflow(tmp_path):
    with llama() as (url, _):
        result = attempt(local(tmp_path, url, "local-llm-acp"), tmp_path, prompt="many words " * 3_000)
    assert result.diagnosis.cause is Cause.CONTEXT_OVERFLOW


def test_a_server_that_stops_in_mid_reply_is_no_success(tmp_path):
    class Killer(Ear):
        def entries(self, entries):
            super().entries(entries)
            server.kill()

    ear = Killer()
    with llama() as (url, server):
        result = attempt(local(tmp_path, url), tmp_path, ear, prompt=COUNT)
    assert ear.heard[0].kind is EntryKind.TEXT
    assert (result.ending, result.diagnosis.cause) == (Ending.FAILED, Cause.SERVER_ERROR)


def example(name):
    call = {"name": "write", "arguments": json.dumps({"path": f"{name}.txt", "content": f"A {name}. " * 12})}
    return [
        {"role": "user", "content": f"Write a {name} to {name}.txt."},
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": name, "type": "function", "function": call}],
        },
    ]


def test_a_tool_call_that_is_cut_short_is_an_overflow(tmp_path):
    def coaxed(request):
        """Left alone this model calls nothing. Show it how, and give it too few tokens to finish."""
        system, *rest = request.body["messages"]
        messages = [system, *example("song"), *example("tale"), *rest]
        body = request.body | {"messages": messages, "max_tokens": 32}
        answer = httpx.post(url + request.path, json=body, timeout=120, trust_env=False)
        return Raw(answer.status_code, answer.text)

    ear = Ear(grants=False)
    with llama("--chat-template", TEMPLATE) as (url, _), ScriptedModel(coaxed) as relay:
        result = attempt(
            local(tmp_path, relay.url, "local-llm-acp"), tmp_path, ear, prompt="Write a poem to poem.txt."
        )
    assert result.diagnosis.cause is Cause.CONTEXT_OVERFLOW, ear.heard
    assert not (tmp_path / "tree/poem.txt").exists()
