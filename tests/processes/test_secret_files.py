import json

import pytest

from supervision.processes.secret_files import secrets_in_file
from supervision.processes.secret_values import Sign, secrets_in

KEY = "q7Lw2Xv9Rt4m8Zc3Hd"

FILES = {
    "api/.env": f"# Keys\r\nexport API_TOKEN='{KEY}' \r\nPORT=8000\r\n",
    "local.json": json.dumps({"oauth": {"clientSecret": KEY, "key": "created_at"}}),
    "secrets.yml": f"db:\n  host: db.internal\n  password: {KEY} # rotated\n",
    "app.ini": f"[mail]\nsmtp-password = {KEY}\n",
    "local_settings.py": f'SECRET_KEY = "{KEY}"\nAPI_TOKEN = read_token_from(vault)\n',
    ".npmrc": f"//registry.example.com/:_authToken={KEY}\n",
    ".netrc": f"machine example.com login me password {KEY}\n",
    "settings.xml": f"<server><password>{KEY}</password></server>",
    "master.key": f"{KEY}\n",
}
ADDRESSES = {
    "SENTRY_DSN": f"https://{KEY}@o1.ingest.example.com/7",
    "DATABASE_URL": f"postgres://app:{KEY}@db/app",
    "JDBC": f"jdbc:postgresql://db/app?user=app&password={KEY}",
    "MYSQL": f"app:{KEY}@tcp(db:3306)/app",
    "STORAGE": f"AccountName=shop;AccountKey={KEY};EndpointSuffix=example.net",
    "LIBPQ": f"host=db password={KEY} dbname=app",
    "MAPS_URL": f"https://example.com/v1?apiKey={KEY}&lang=en",
    "BLOB": f"https://example.com/a?sv=2020-08-04&sig={KEY}",
    "SLACK_WEBHOOK_URL": f"https://example.com/services/T01/B02/{KEY}",
}
ORDINARY = {
    "CACHE_KEY": "product_list",
    "AUTH_ISSUER": "https://login.example.com/",
    "API_TOKEN": "your-token-here",
    "GOOGLE_CREDENTIALS": "config/service-account.json",
    "SOURCE_URL": "https://example.com/tree/3f786850e387550fdab836ed7e6dc881de23001b",
    "NEXT_PUBLIC_SENTRY_DSN": f"https://{KEY}@o1.ingest.example.com/7",
    "DATABASE_URL": "postgres://shop_reader@localhost/shop_development",
    "PASSWORD_HASHER": "django.contrib.auth.hashers.Argon2PasswordHasher",
    "SESSION_COOKIE": "sessionid",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_files_secret_is_found_and_nothing_else(tmp_path, name, encoding):
    path = tmp_path / name.replace("/", "-")
    path.write_bytes(FILES[name].encode(encoding))

    assert {secret.value for secret in secrets_in_file(path)} == {KEY}


@pytest.mark.parametrize("name", ADDRESSES)
def test_the_key_inside_an_address_is_a_secret(name):
    assert {(each.value, each.sign) for each in secrets_in(name, ADDRESSES[name])} == {(KEY, Sign.VALUE)}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_value_never_counts_in_a_diff(name):
    assert {secret.sign for secret in secrets_in(name, ORDINARY[name])} <= {Sign.NOTHING}
