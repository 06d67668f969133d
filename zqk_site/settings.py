"""Django's settings. Only ZQK_* variables are read: variables.py lists them."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tzlocal import get_localzone_name

from supervision.engine.errors import Refused
from supervision.workspace.home import home_folder, home_token
from zqk_site import variables
from zqk_site.database import database_settings

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
# It has the API's page. As an installed app it would be imported by every command, which is slow.
NINJA = Path(getattr(find_spec("ninja"), "origin", "")).parent

ZQK_HOME = home_folder()
ZQK_REDIS_URL = os.environ.get("ZQK_REDIS_URL", "")
ZQK_PUBLIC_URL = variables.web_origin("ZQK_PUBLIC_URL")
ZQK_CELERY_APP = "zqk_site.celery.app"
# Worktrees live in the home, so the home is what "the same host" means. Host names come and go.
ZQK_HOST_ID = home_token("host-id")[:12]

if ZQK_REDIS_URL and urlsplit(ZQK_REDIS_URL).scheme not in ("redis", "rediss"):
    raise Refused("ZQK_REDIS_URL is not a Redis address. Write it as redis://HOST:6379/0, or unset it.")

ZQK_LEASE_SECONDS = variables.positive_number("ZQK_LEASE_SECONDS")
ZQK_WORKER_SLOTS = variables.positive_number("ZQK_WORKER_SLOTS")
ZQK_KEEP_OUTPUT = variables.length_of_time("ZQK_KEEP_OUTPUT")

SECRET_KEY = os.environ.get("ZQK_SECRET_KEY") or home_token("secret-key")
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += [host.strip() for host in os.environ.get("ZQK_ALLOWED_HOSTS", "").split(",") if host.strip()]
if ZQK_PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(ZQK_PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [ZQK_PUBLIC_URL]
if ZQK_PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Cookies ignore ports, so the usual names would clash with the user's own Django site on localhost.
SESSION_COOKIE_NAME = "zqk_session"
CSRF_COOKIE_NAME = "zqk_csrf"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "supervision",
    "dashboards",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "dashboards.csp.ContentSecurityPolicyMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "dashboards.people.sessions.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "dashboards.outages.OutageMiddleware",
    "dashboards.refusals.RefusalMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

LOGIN_URL = "/sign-in/"
CSRF_FAILURE_VIEW = "dashboards.refusals.stale_form"
ROOT_URLCONF = "zqk_site.urls"
ASGI_APPLICATION = "zqk_site.asgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates", NINJA / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "dashboards.access.role_flags",
            ],
            "builtins": [
                "dashboards.templatetags.ui",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
        },
    },
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static", NINJA / "static"]
STATIC_ROOT = ZQK_HOME / "static"  # only for `collectstatic`: ZQK serves the files from where they are
SERVESTATIC_USE_FINDERS = True

DATABASES = {
    "default": database_settings(os.environ.get("ZQK_DATABASE_URL", ""), ZQK_HOME, ZQK_LEASE_SECONDS)
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS: dict[str, Any] = {
    "default": (
        {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [ZQK_REDIS_URL]}}
        if ZQK_REDIS_URL
        else {"BACKEND": "channels.layers.InMemoryChannelLayer"}
    )
}

USE_I18N = False
USE_TZ = True
try:
    TIME_ZONE = get_localzone_name() or "UTC"
except (LookupError, ValueError):
    TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"run": {"()": "supervision.runs.log_context.RunFilter"}},
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s run=%(run)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "filters": ["run"], "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": variables.log_level("ZQK_LOG_LEVEL")},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
