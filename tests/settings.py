"""The real settings, on a throw-away home."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("ZQK_") and not name.startswith("ZQK_TEST_")]:
    del os.environ[name]
os.environ["ZQK_HOME"] = tempfile.mkdtemp(prefix="zqk-tests-")
atexit.register(shutil.rmtree, os.environ["ZQK_HOME"], ignore_errors=True)
if os.environ.get("ZQK_TEST_DATABASE") == "postgresql":
    # conftest.py starts the server, and replaces the port with that server's.
    os.environ["ZQK_DATABASE_URL"] = "postgresql://zqk@127.0.0.1:1/postgres"

from zqk_site.settings import *  # noqa: E402, F403
from zqk_site.settings import DATABASES, MIDDLEWARE, ZQK_HOME  # noqa: E402

if not os.environ.pop("ZQK_DATABASE_URL", None):
    # A file, since the event writer has a thread and a connection of its own.
    DATABASES["default"]["TEST"] = {"NAME": ZQK_HOME / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
# It would index the static files for each test client, and pass each request through an event loop.
# The tests that start a real server have it.
MIDDLEWARE.remove("servestatic.middleware.ServeStaticMiddleware")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
