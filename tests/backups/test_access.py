"""A restore never brings back access that has ended."""

import pytest

PEOPLE = """
from dashboards.access import Role
from dashboards.people.rules import accounts, links, passwords, tokens
find = accounts.find_person
"""
GRANT = """
for name in ("boss", "leaver", "lead"):
    person = accounts.add_person(name=name, role=Role.ADMIN, actor="test")
    tokens.make_token(person=person, name=name, actor="test")
    links.make_link(person=person, actor="test")
passwords.set_password(person=find("boss"), password="the first long phrase", actor="test")
links.make_link(person=find("boss"), actor="test")
"""
REVOKE = """
accounts.remove_person(person=find("leaver"), actor="test")
accounts.set_role(person=find("lead"), role=Role.VIEWER, actor="test")
tokens.revoke_token(token_id=1, actor="test")
passwords.set_password(person=find("boss"), password="the second long phrase", actor="test")
"""
PASSWORDS = 'print([find("boss").check_password(f"the {each} long phrase") for each in ("first", "second")])'


def access(zqk):
    return (
        {name: bool(is_admin) for name, is_admin in zqk.sql("SELECT username, is_superuser FROM auth_user")},
        [name for (name,) in zqk.sql("SELECT name FROM dashboards_apitoken")],
        [person for (person,) in zqk.sql("SELECT user_id FROM dashboards_signinlink")],
    )


@pytest.mark.parametrize(
    "set_up", ["embedded", pytest.param("scale-out", marks=[pytest.mark.scale_out, pytest.mark.exhaustive])]
)
@pytest.mark.slow
def test_what_was_revoked_stays_revoked(zqk, set_up):
    zqk.python(PEOPLE + GRANT)
    zqk("backup", "saved.zip")
    zqk.python(PEOPLE + REVOKE)

    restored = zqk("restore", "saved.zip")

    assert "leaver stays removed." in restored.out, restored.err
    assert access(zqk) == ({"boss": True, "lead": False}, ["lead"], [3])
    assert zqk.python(PEOPLE + PASSWORDS).strip() == "[False, True]"

    if set_up == "embedded":
        (zqk.home / "zqk.sqlite3").write_text("not a database at all")
        assert "zqk users link boss" in zqk("restore", "saved.zip").out
        assert access(zqk) == ({"boss": True, "lead": False}, ["lead"], [])
