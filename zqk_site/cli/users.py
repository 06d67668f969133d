"""`zqk users`: people, sign-in links and API tokens. Whoever can run it owns the home, so needs no role."""

import argparse
import getpass
import sys

from supervision.engine.errors import Refused
from zqk_site.bootstrap import start_django
from zqk_site.cli.columns import say_table
from zqk_site.cli.terminal import local_actor, say, warn

_ROLES = ["viewer", "operator", "admin"]


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(name: str, function: object, summary: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=summary)
        command.set_defaults(act=function)
        return command

    action("list", _list, "list people and their tokens")
    add = action("add", _add, "add a person, and print their sign-in link")
    add.add_argument("name", help="their user name")
    add.add_argument(
        "--role", choices=_ROLES, default="viewer", help="what they may do (default: %(default)s)"
    )
    link = action("link", _link, "print a one-time sign-in link, in place of any earlier one")
    link.add_argument("name", nargs="?", help="whose (default: the first admin's)")
    revoke_link = action("revoke-link", _revoke_link, "revoke a sign-in link that has not been used")
    revoke_link.add_argument("name", nargs="?", help="whose (default: the first admin's)")
    role = action("role", _role, "change a person's role")
    role.add_argument("name", help="whose")
    role.add_argument("role", choices=_ROLES, help="the new role")
    password = action("password", _password, "set a password, asked for or read from standard input")
    password.add_argument("name", help="whose")
    remove = action("remove", _remove, "remove a person, with their sessions and tokens")
    remove.add_argument("name", help="whom")
    token = action("token", _token, "print a new API token")
    token.add_argument("name", nargs="?", help="whose (default: the first admin's)")
    token.add_argument("--label", default="terminal", help="what will use it")
    token.add_argument("--role", choices=_ROLES, help="a role below its owner's")
    token.add_argument("--days", type=int, help="days until it expires (default: never)")
    action("revoke", _revoke, "revoke an API token").add_argument("id", type=int, help="as `list` shows it")


def run(args: argparse.Namespace) -> int:
    start_django()
    args.act(args)
    return 0


def _list(args: argparse.Namespace) -> None:
    from dashboards.access import Role, role_of
    from dashboards.models import ApiToken
    from dashboards.people.rules.accounts import active_people

    people = [
        (each.username, (role_of(each) or Role.VIEWER).label, "set" if each.has_usable_password() else "none")
        for each in active_people()
    ]
    say_table([("NAME", "ROLE", "PASSWORD"), *people])
    tokens = [
        (
            each.pk,
            each.user,
            each.role.label,
            each.expires_at.date() if each.expires_at else "never",
            each.name,
        )
        for each in ApiToken.objects.select_related("user")
    ]
    if tokens:
        say()
        say_table([("TOKEN", "OWNER", "ROLE", "EXPIRES", "LABEL"), *tokens])


def _add(args: argparse.Namespace) -> None:
    from dashboards.people.rules.accounts import add_person, role_named

    person = add_person(name=args.name, role=role_named(args.role), actor=local_actor())
    warn(f"Added {person.username} as {args.role}.")
    _link(args)


def _link(args: argparse.Namespace) -> None:
    from dashboards.people.rules import accounts, links
    from supervision.notifications.address import site_address

    person = accounts.first_admin() if args.name is None else accounts.find_person(args.name)
    make = links.make_link if args.name is None else links.make_invitation
    path = make(person=person, actor=local_actor())
    address = site_address()
    warn(f"This signs {person.username} in once, within {links.LIFETIME_HOURS} hours:")
    say(address + path)
    if not address:
        warn("Put the dashboard's address before it. `zqk serve` has not run in this home yet.")


def _revoke_link(args: argparse.Namespace) -> None:
    from dashboards.people.rules import accounts, links

    person = accounts.first_admin() if args.name is None else accounts.find_person(args.name)
    links.revoke_link(person=person, actor=local_actor())
    say(f"Revoked the sign-in link of {person.username}.")


def _role(args: argparse.Namespace) -> None:
    from dashboards.people.rules.accounts import find_person, role_named, set_role

    person = find_person(args.name)
    set_role(person=person, role=role_named(args.role), actor=local_actor())
    say(f"{person.username}'s role is now {args.role}.")


def _password(args: argparse.Namespace) -> None:
    from dashboards.people.rules.accounts import find_person
    from dashboards.people.rules.passwords import set_password

    person = find_person(args.name)
    set_password(person=person, password=_read_password(), actor=local_actor())
    say(f"{person.username}'s password is set, and their sessions are signed out.")


def _read_password() -> str:
    """A password is never an argument, which other users and the shell's history would see."""
    try:
        if not sys.stdin.isatty():
            return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
        password = getpass.getpass("New password: ")
        if password == getpass.getpass("Again: "):
            return password
    except (EOFError, UnicodeError) as error:
        raise Refused("No password could be read, so nothing was changed. Give one line of UTF-8.") from error
    raise Refused("The two differ, so nothing was changed. Type the same password twice.")


def _remove(args: argparse.Namespace) -> None:
    from dashboards.people.rules.accounts import find_person, remove_person

    person = find_person(args.name)
    remove_person(person=person, actor=local_actor())
    say(f"Removed {person.username}.")


def _token(args: argparse.Namespace) -> None:
    from dashboards.people.rules import accounts, tokens

    person = accounts.first_admin() if args.name is None else accounts.find_person(args.name)
    role = accounts.role_named(args.role) if args.role else None
    secret = tokens.make_token(person=person, name=args.label, actor=local_actor(), role=role, days=args.days)
    warn(f"A token for {person.username}. It can't be shown again:")
    say(secret)


def _revoke(args: argparse.Namespace) -> None:
    from dashboards.people.rules.tokens import revoke_token

    revoke_token(token_id=args.id, actor=local_actor())
    say(f"Revoked token {args.id}.")
