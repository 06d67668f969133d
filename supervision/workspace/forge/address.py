"""Which forge and repository a checkout belongs to, from its remote and from [forge]."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from supervision.engine.forge_settings import ForgeKind, ForgeSettings, is_repository_name
from supervision.engine.hosts import Destination, destination_of
from supervision.workspace.forge.errors import ForgeRefused
from supervision.workspace.git.command import run_program
from supervision.workspace.git.repository import Repository

CONFIRMED = "zqk.forge"  # This key of git's configuration lists forges that no remote shows.

_SCP_LIKE = re.compile(r"(?:[^/@]*@)?(?P<host>\[[^/\]]+\]|[^/:]+):(?!//|:)(?P<path>.+)")
_SSH_SCHEMES = ("ssh", "git+ssh", "ssh+git")
_KINDS: dict[str, ForgeKind] = {"github": "github", "gitea": "gitea", "forgejo": "gitea", "codeberg": "gitea"}


class NoForge(ForgeRefused):
    """Neither the remote nor [forge] leads to a forge and a token for it."""


@dataclass(frozen=True)
class ForgeAddress:
    kind: ForgeKind
    url: str  # This is the front page, with no slash at its end.
    repository: str

    def __str__(self) -> str:
        return f"{self.url}/{self.repository}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def owner(self) -> str:
        return self.repository.partition("/")[0]

    @property
    def is_hosted_by_github(self) -> bool:
        return self.host == "github.com" or self.host.endswith(".ghe.com")


@dataclass(frozen=True)
class _Place:
    url: str
    repository: str
    is_exact: bool  # An SSH remote tells only the host, and not the scheme, port or path of its pages.


def find_address(repository: Repository, settings: ForgeSettings, remote: str = "origin") -> ForgeAddress:
    """`settings` fills in what the remote can't say, but can't lead the token away from the remotes."""
    places = _places(repository, remote)
    given = settings.url and settings.url.removesuffix(".git")
    if given:  # People paste the address of the repository's own page.
        given = next(
            (given[: -len(each.repository) - 1] for each in places if _ends_with(given, each)), given
        )
    # A remote may be rewritten to a mirror, and then the address as it was written is the forge's.
    usual = next((each for each in places if kind_by_name(each.url)), places[0] if places else None)
    url = given or (usual.url if usual else None)
    name = settings.repository or (usual.repository if usual else None)
    if not url or not name:
        raise NoForge(
            f'The remote "{remote}" is missing, or is not the address of a repository on a forge. '
            "Correct it, or set `url` and `repository` under [forge] in zqk.toml."
        )
    kind = settings.kind or kind_by_name(url)
    if kind is None and settings.token_env:
        raise NoForge(
            f'Can\'t tell what {url} is. Set `kind` under [forge] in zqk.toml to "github" or "gitea".'
        )
    address = ForgeAddress(kind or "github", url, name)  # Only gh can have a token for it.
    if not any(_is_at(address, place) for place in places):
        _require_confirmed(repository, address)
    return address


def kind_by_name(url: str) -> ForgeKind | None:
    host = urlsplit(url).hostname or ""
    return "github" if host.endswith(".ghe.com") else _KINDS.get(host.partition(".")[0])


def _ends_with(url: str, place: _Place) -> bool:
    return urlsplit(url).path.casefold().endswith(f"/{place.repository}".casefold())


def _require_confirmed(repository: Repository, address: ForgeAddress) -> None:
    """An agent can write a zqk.toml that later reaches the checkout. It can't write git's configuration."""
    places = [
        place for remote in repository.git("remote").splitlines() for place in _places(repository, remote)
    ]
    if any(_is_at(address, place) for place in places):
        return
    if _destination(address.url).is_loopback and all(_destination(each.url).is_loopback for each in places):
        return  # Neither the code nor the token leaves this machine.
    if str(address) not in (repository.git.ask("config", "--get-all", CONFIRMED) or "").splitlines():
        raise ForgeRefused(
            f"[forge] in zqk.toml names {address}, which is no remote of this checkout, so it was not sent "
            "the token. If that is your forge, run this in the checkout: "
            f"`git config --add {CONFIRMED} {shlex.quote(str(address))}`."
        )


def _is_at(address: ForgeAddress, place: _Place) -> bool:
    if address.repository.casefold() != place.repository.casefold():
        return False
    ours, theirs = _destination(address.url), _destination(place.url)
    if place.is_exact:
        return ours == theirs and urlsplit(address.url).path == urlsplit(place.url).path
    return ours.host == theirs.host and address.url.startswith("https://")


def _destination(url: str) -> Destination:
    return destination_of(url) or Destination("")


def _places(repository: Repository, remote: str) -> list[_Place]:
    """Returns where git pushes after `insteadOf`, and then the addresses as they were written."""
    git = repository.git
    used = git.run("remote", "get-url", "--push", "--", remote, ok=None).output
    written = git.run("config", "--get-all", f"remote.{remote}.url", ok=None).output
    addresses = dict.fromkeys([*used.splitlines(), *written.splitlines()])
    return [place for address in addresses for place in _places_of(address, repository)]


def _places_of(address: str, repository: Repository) -> list[_Place]:
    if scp_like := _SCP_LIKE.fullmatch(address):
        address = f"ssh://{scp_like['host']}/{scp_like['path']}"
    try:
        parts = urlsplit(address)
    except ValueError:
        return []
    *above, name = unquote(parts.path).strip("/").removesuffix(".git").split("/")
    name = f"{above.pop()}/{name}" if above else ""
    host = parts.netloc.rpartition("@")[2]
    if not is_repository_name(name) or destination_of(host) is None:
        return []
    if parts.scheme in ("http", "https"):
        host = host.removesuffix(":443" if parts.scheme == "https" else ":80")
        return [_Place("/".join([f"{parts.scheme}://{_web_host(host)}", *above]), name, is_exact=True)]
    if parts.scheme not in (*_SSH_SCHEMES, "git"):
        return []
    hosts = [re.sub(r":\d*$", "", host)]
    if parts.scheme in _SSH_SCHEMES and _web_host(hosts[0]) != "github.com":
        hosts.insert(0, _real_host(hosts[0], repository))
    return [_Place(f"https://{_web_host(each)}", name, is_exact=False) for each in hosts]


def _web_host(host: str) -> str:
    return "github.com" if host.lower() in ("ssh.github.com", "www.github.com") else host.lower()


def _real_host(alias: str, repository: Repository) -> str:
    """Asks ssh, which only reads its configuration for this and connects to nothing."""
    command = os.environ.get("GIT_SSH_COMMAND") or repository.git.ask("config", "core.sshCommand")
    if alias.startswith("-") or not (command or shutil.which("ssh")):
        return alias
    asked = ["/bin/sh", "-c", f'{command or "ssh"} -G "$1"', "ssh", alias]
    found = re.search(r"(?m)^hostname (\S+)$", run_program(asked, repository.top, {}, timeout=10).output)
    if found is None or destination_of(found[1]) is None:
        return alias
    # A certificate is for the name, so an entry that only pins the name's IP address changes nothing.
    return alias if "." in alias and re.fullmatch(r"[\d.]+", found[1]) else found[1]
