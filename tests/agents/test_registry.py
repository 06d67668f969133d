import pytest

from supervision.agents.endpoint import Endpoint
from supervision.agents.programs import PROGRAMS, Protocol
from supervision.agents.registry import load_registry
from supervision.agents.settings import Overnight
from supervision.engine.errors import Refused
from supervision.engine.profiles import BUILT_IN_PROFILES, AgentEntry
from supervision.engine.stages import Autonomy
from tests.support.agents import registry_of

MINE = '[agents.mine]\ncommand = ["mine"]\n'
LOCAL = "[agents.local-llm-acp]\n"


def test_with_no_file_every_built_in_agent_has_a_program():
    assert load_registry().profiles == BUILT_IN_PROFILES
    assert PROGRAMS.keys() == BUILT_IN_PROFILES.keys()


def test_the_file_is_read_from_the_home_folder(zqk_home):
    (zqk_home / "agents.toml").write_text(MINE + 'provider = "local"\nprotocol = "acp"\nmax_concurrent = 2')
    agent = load_registry()["mine"]
    assert (agent.profile.is_free, agent.program.protocol, agent.max_concurrent) == (True, Protocol.ACP, 2)
    assert not agent.profile.known_to_openspec_ui


def test_an_agent_with_no_provider_is_not_taken_for_free(tmp_path):
    assert not registry_of(tmp_path, MINE)["mine"].profile.is_free


@pytest.mark.parametrize(("more", "keeps_flags"), [("", True), ('protocol = "text"', False)])
def test_a_command_keeps_a_built_in_agents_flags_unless_it_comes_with_a_protocol(tmp_path, more, keeps_flags):
    agent = registry_of(tmp_path, f'[agents.gemini-cli]\ncommand = ["npx", "gemini"]\n{more}')["gemini-cli"]
    first, *flags = agent.arguments(AgentEntry(agent.id), Autonomy.AUTONOMOUS, None)
    assert (first, bool(flags), agent.profile.provider) == ("gemini", keeps_flags, "google")


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_one_server_serves_both_local_ids_however_its_address_ends(tmp_path, path):
    registry = registry_of(tmp_path, f'{LOCAL}base_url = "http://127.0.0.1:8080{path}"')
    assert registry["local-llm"].endpoint == Endpoint("http://127.0.0.1:8080/v1")


def test_an_agent_with_a_server_and_no_command_is_the_tool_loop(tmp_path):
    agent = registry_of(tmp_path, '[agents.big]\nbase_url = "http://127.0.0.1:9/v1"')["big"]
    assert agent.is_tool_loop and agent.profile.takes_model and not agent.profile.is_free


def test_overnight_fallbacks_allow_nothing_unless_told(tmp_path):
    registry = registry_of(tmp_path, MINE + '[overnight]\nfallback = ["mine"]\nallow_provider_change = true')
    assert registry.overnight == Overnight(("mine",), allow_provider_change=True, allow_cost_increase=False)


def test_an_unknown_id_is_refused_with_the_nearest():
    with pytest.raises(Refused, match='Did you mean "codex-cli"'):
        load_registry()["codex-cil"]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('[agent.mine]\ncommand = ["x"]', 'Did you mean "agents"'),
        ('[agents.mine]\ncomand = ["x"]', 'toml: `agents.mine.comand` .* Did you mean "command"'),
        ('[agents]\ncommand = ["x"]', r"under \[agents.NAME\]"),
        ('[agents.claude-cli]\nunsetenv = ["X"]', 'Did you mean "unset_env"'),
        ('[agents.claud-cli]\nargs = ["x"]', 'Did you mean "claude-cli"'),
        ('[agents.mine]\nprovider = "x"', "command` is missing"),
        ('[agents.mine]\ncommand = "mine --yes"', "must be a list"),
        ('[agents.mine]\ncommand = [""]', "must start with a program"),
        ('[agents."a b"]\ncommand = ["x"]', "can't be an agent's id"),
        ('[agents.supervisor]\ncommand = ["x"]', "can't be an agent's id"),
        (MINE + 'protocol = "json"', '"text" or "acp"'),
        (MINE + 'provider = "local."', "a short name"),
        (MINE + "max_concurrent = 0", "above zero"),
        (MINE + "usd_per_attempt = -1", "zero or more"),
        (MINE + "usd_per_attempt = nan", "zero or more"),
        (MINE + "env = {A = 1}", "must be text in quotes"),
        (MINE + 'env = {"A=B" = "1"}', "can't be a variable's name"),
        (MINE + 'model = "x"', "only for the local agent"),
        (MINE + 'signals = [{cause = "quota", pattern = "x"}]', '"quota-exhausted"'),
        (MINE + 'signals = [{cause = "rate-limited", pattern = "("}]', "not a regular expression"),
        (MINE + 'signals = [{cause = "rate-limited", pattern = "x|"}]', "matches empty text"),
        (LOCAL + 'base_url = "localhost:8080"', "must be an address"),
        (LOCAL + 'base_url = "http://localhost:port"', "must be an address"),
        (LOCAL + 'base_url = "http://localhost"\napi_key_env = "sk-123"', "not the key"),
        ('[overnight]\nfallback = ["local-lm"]', 'Did you mean "local-llm"'),
    ],
)
def test_a_mistake_is_named_with_its_fix(tmp_path, toml, message):
    with pytest.raises(Refused, match=message):
        registry_of(tmp_path, toml)
