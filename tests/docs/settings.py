"""Makes the settings reference from the declarations that ZQK checks the files with."""

from supervision.agents.settings import AgentsFile
from supervision.engine.key_help import keys_of
from supervision.engine.settings import ProjectSettings
from tests.docs.markdown import table
from zqk_site.variables import VARIABLES

# A file has any number of these tables, each under a name of its own.
NAMED_TABLES = {"roles": "roles.NAME", "agents": "agents.ID"}


def project_settings():
    return "\n\n".join(_parts(ProjectSettings))


def agent_settings():
    return "\n\n".join(_parts(AgentsFile))


def variables():
    rows = [
        [f"`{name}`", _default(variable.default, variable.unset), variable.about]
        for name, variable in VARIABLES.items()
    ]
    return table(["Variable", "Default", "Meaning"], rows)


def _parts(kind, prefix=""):
    keys = keys_of(kind).values()
    for key in keys:
        assert key.about, f'Describe {kind.__name__}.{key.name} with `= key("...", default=...)`.'
    if rows := [_row(key) for key in keys if not key.table]:
        yield table(["Key", "Default", "Meaning"], rows)
    for key in keys:
        if key.table:
            path = prefix + NAMED_TABLES.get(key.name, key.name)
            header = f"[{path}]"
            if getattr(kind, key.name, None) == () and key.name not in NAMED_TABLES:
                header = f"[{header}]"
            yield f"### `{header}`\n\n{key.about}"
            yield from _parts(key.table, f"{path}.")


def _row(key):
    meaning = key.about
    if key.choices:
        *others, last = (f'`"{choice}"`' for choice in key.choices)
        meaning += f" It is {', '.join(others)} or {last}."
    default = "required" if key.is_required else _default(key.default, key.unset)
    return [f"`{key.name}`", default, meaning]


def _default(value, in_words):
    return f"`{value}`" if value else in_words
