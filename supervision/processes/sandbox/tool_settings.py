"""The user's settings for git and package managers: the registries in them, and copies without keys."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from supervision.processes.sandbox.variables import without_sign_in

PUBLIC_REGISTRIES = (
    *("pypi.org", "files.pythonhosted.org", "conda.anaconda.org"),
    *("registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io"),
    *("proxy.golang.org", "sum.golang.org", "index.crates.io", "static.crates.io"),
    *("repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"),
    *("rubygems.org", "index.rubygems.org", "api.nuget.org", "repo.packagist.org", "repo.hex.pm", "pub.dev"),
)
_GO_DOWNLOADS = "storage.googleapis.com"  # Go's proxy sends the larger modules there.
_SYSTEM_FILES = ("/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml", "/etc/npmrc", "/usr/etc/npmrc")
_PROJECT_FILES = (".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "uv.toml", ".cargo/config.toml")
_REGISTRY_VARIABLE = re.compile(
    r"(?i)(PIP|UV)_\w*(INDEX|INDEX_URL|FIND_LINKS)|(NPM|PNPM|YARN|BUN|COREPACK)_.*REGISTRY(_SERVER)?"
    r"|CARGO_REGISTRIES_\w+_INDEX|GOPROXY|GOSUMDB"
)
_COMMENT = re.compile(r"(?m)^\s*[#;].*")
_ADDRESS = re.compile(r"""https?://[^\s"',|<>]+""")
_LOCAL_PATH = re.compile(r"""(?m)(?:file://|^\s*|[=\s]["']?)(/[^\s"',|<>:/][^\s"',|<>:]*)(?![^\s"',|<>])""")
_SECRET_LINE = re.compile(
    r"(?im)^[^=\n]*?(_auth|token|password|secret|AuthIdent|client-cert|keyfile|^key\b)[\w\"'-]*\s*[=: ].*\n?"
)
_PYTHON_INDEXES = re.compile(
    r"(?ms)^\[\[(?:tool\.(?:uv\.index|poetry\.source|pdm\.source)|source)\]\].*?(?=^\[|\Z)"
    r"|^[ \t]*(?:-i|-f|(?:--)?(?:extra-)?index-url|(?:--)?find-links)\b[^\n]*"
)
# Signing and credentials are left out, since their keys are hidden.
_GIT_SETTING = re.compile(
    r"(user|author|committer)\.(name|email)|(alias|advice|color|diff|filter|merge|pull|rebase|safe|url)\..*"
    r"|init\.defaultbranch|http\.(sslcainfo|sslcapath)|protocol\..*"
    r"|core\.(autocrlf|eol|excludesfile|attributesfile|quotepath|whitespace)"
)


@dataclass(frozen=True)
class SettingsFile:
    path: str  # This is where its program looks for it.
    variable: str | None  # This makes the program look elsewhere.
    text: str
    public_text: str


def package_settings(env: Mapping[str, str], home: str) -> list[SettingsFile]:
    config = env.get("XDG_CONFIG_HOME") or f"{home}/.config"
    library = f"{home}/Library/Application Support"
    cargo = env.get("CARGO_HOME") or f"{home}/.cargo"
    usual_places = {
        "PIP_CONFIG_FILE": [f"{config}/pip/pip.conf", f"{home}/.pip/pip.conf", f"{library}/pip/pip.conf"],
        "UV_CONFIG_FILE": [f"{config}/uv/uv.toml"],
        "NPM_CONFIG_USERCONFIG": [f"{home}/.npmrc"],
        "GOENV": [f"{config}/go/env", f"{library}/go/env"],
        None: [
            *(
                f"{cargo}/config.toml",
                f"{cargo}/config",
                f"{config}/pnpm/rc",
                f"{config}/pypoetry/config.toml",
            ),
            *(f"{home}/.yarnrc", f"{home}/.yarnrc.yml", f"{home}/.bunfig.toml"),
        ],
    }
    files = []
    for variable, paths in usual_places.items():
        moved = variable and (env.get(variable) or env.get(variable.lower()))
        for path in [moved] if moved else paths:
            if text := read_settings(path):
                files.append(SettingsFile(path, variable, text, without_sign_in(_SECRET_LINE.sub("", text))))
    return files


def credential_files(env: Mapping[str, str], home: str, files: list[SettingsFile]) -> list[SettingsFile]:
    """Returns the further files that `setup` gets. Of .netrc, that is only the registries' entries."""
    cargo = env.get("CARGO_HOME") or f"{home}/.cargo"
    config = env.get("XDG_CONFIG_HOME") or f"{home}/.config"
    found = [
        SettingsFile(path, None, text, text)
        for path in (f"{cargo}/credentials.toml", f"{config}/pypoetry/auth.toml")
        if (text := read_settings(path))
    ]
    netrc = env.get("NETRC") or f"{home}/.netrc"
    named = " ".join(_ADDRESS.findall(without_sign_in(_registry_text(env, files))))
    entries = re.findall(
        r"(?s)\bmachine\s+(\S+)(.*?)(?=\b(?:machine|default|macdef)\s|\Z)", read_settings(netrc)
    )
    wanted = [
        f"machine {host}{rest}\n"
        for host, rest in entries
        if re.search(rf"//{re.escape(host)}(?![\w.-])", named)
    ]
    if wanted:
        found.append(SettingsFile(netrc, "NETRC", "", "".join(wanted)))
    return found


def variables_named_in(files: list[SettingsFile], checkout: Path | None) -> list[str]:
    """An .npmrc often takes its token from a variable with a name of the user's choice."""
    texts = [file.text for file in files]
    if checkout:
        texts += [read_settings(checkout / name) for name in _PROJECT_FILES]
    return re.findall(r"\$\{(\w+)", _COMMENT.sub("", "\n".join(texts)))


def registries(env: Mapping[str, str], files: list[SettingsFile], checkout: Path | None) -> list[str]:
    """Returns hosts and addresses. A run can't add one, since its own files are never read for this."""
    text = _registry_text(env, files)
    hosts = list(PUBLIC_REGISTRIES)
    if checkout:
        text += "\n".join(_project_registries(checkout))
        if (checkout / "go.mod").exists() or (checkout / "go.work").exists():
            hosts.append(_GO_DOWNLOADS)
    return [*hosts, *_ADDRESS.findall(without_sign_in(_COMMENT.sub("", text)))]


def local_registries(env: Mapping[str, str], files: list[SettingsFile]) -> list[str]:
    """Returns the folders of packages, and the certificates, that the settings name."""
    text = _SECRET_LINE.sub("", _COMMENT.sub("", _registry_text(env, files)))
    text = re.sub(r"(?im)^.*(cache|store|target|prefix|GOPATH|GOBIN).{0,8}=.*", "", text)
    paths = [unquote(path) for path in _LOCAL_PATH.findall(text)]
    # An index on disk links to files beside it.
    return [re.sub(r"/simple/?$", "", path) for path in paths] + paths


def git_settings(env: Mapping[str, str], home: str) -> tuple[SettingsFile | None, list[str]]:
    """Returns the user's settings without credentials, and the further files that git reads."""
    config = env.get("XDG_CONFIG_HOME") or f"{home}/.config"
    places = (
        [env["GIT_CONFIG_GLOBAL"]]
        if env.get("GIT_CONFIG_GLOBAL")
        else [f"{config}/git/config", f"{home}/.gitconfig"]
    )
    places = [path for path in places if os.path.isfile(path)]
    further = [f"{config}/git/ignore", f"{config}/git/attributes"]
    lines = []
    for key, value in (setting for path in places for setting in _git_entries(path, home)):
        if _GIT_SETTING.fullmatch(key) and not re.search(r"://[^\s/]+@|^url\.(git@|ssh:)", f"{key} {value}"):
            section, _, rest = key.partition(".")
            subsection, _, name = rest.rpartition(".")
            heading = f"{section} {_quoted(subsection)}" if subsection else section
            lines.append(f"[{heading}]\n\t{name} = {_quoted(value)}\n")
            if key.endswith(("file", "sslcainfo", "sslcapath")):
                further.append(re.sub(r"^~(?=/)", lambda _: home, value))
    if not places:
        return None, further
    return SettingsFile(places[-1], "GIT_CONFIG_GLOBAL", "", "".join(lines) or "\n"), further


def read_settings(path: "str | Path") -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read(1_000_000)
    except OSError:
        return ""


def _registry_text(env: Mapping[str, str], files: list[SettingsFile]) -> str:
    values = [value for name, value in env.items() if _REGISTRY_VARIABLE.fullmatch(name)]
    return "\n".join([*values, *(file.text for file in files), *map(read_settings, _SYSTEM_FILES), ""])


def _project_registries(checkout: Path) -> Iterator[str]:
    yield from (read_settings(checkout / name) for name in _PROJECT_FILES)
    for file in (checkout / "pyproject.toml", checkout / "Pipfile", *checkout.glob("requirements*.txt")):
        yield from _PYTHON_INDEXES.findall(read_settings(file))


def _git_entries(path: str, home: str) -> list[tuple[str, str]]:
    command = ["git", "config", "--file", path, "--includes", "--list", "-z"]
    env = {"HOME": home, "PATH": os.environ.get("PATH", os.defpath)}
    listed = subprocess.run(command, env=env, cwd="/", capture_output=True, check=False).stdout
    entries = (entry.partition("\n") for entry in os.fsdecode(listed).split("\0") if entry)
    return [(key, value if has_value else "true") for key, has_value, value in entries]


def _quoted(text: str) -> str:
    return json.dumps(text.replace("\r", ""), ensure_ascii=False)
