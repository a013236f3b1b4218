"""One set of settings for every installation; docs/deployment.md lists the variables."""

import os
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url

from common.public_address import is_local
from server.home import prepare_home, secret_key

PHRASELAB_HOME = prepare_home()
PHRASELAB_URL = os.environ.get("PHRASELAB_URL", "").rstrip("/")
SECRET_KEY = os.environ.get("PHRASELAB_SECRET_KEY") or secret_key(PHRASELAB_HOME)
DEBUG = False

TASKS = [
    "tasks.forced_choice.apps.ForcedChoice",
    "tasks.rank_two.apps.RankTwo",
    "tasks.rating.apps.Rating",
    "tasks.compare.apps.Compare",
    "tasks.best_worst.apps.BestWorst",
]
INSTALLED_APPS = [
    *TASKS,
    "modeling",
    "judgments.prolific",
    "judgments",
    "experiments",
    "corpora",
    "jobs",
    "accounts",
    "common",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "judgments.api.shortcut.shortcut",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "common.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "common.middleware.BadInputMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "server.urls"
TIME_ZONE = "UTC"

# Storage

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": PHRASELAB_HOME / "phraselab.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction that later writes fails at once instead of waiting its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # FULL, because answers are paid for: a commit must survive a power cut.
            # Erased ids must not linger in the file's free space, which not every build ensures.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
            "PRAGMA secure_delete=ON;",
        },
    }
}
if os.environ.get("DATABASE_URL"):
    DATABASES["default"] = dj_database_url.config(conn_max_age=600, conn_health_checks=True)
    # Lets the few statements behind each answer be planned once; the ORM's are unaffected.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("prepare_threshold", 2)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 5_000
PHRASELAB_BACKUPS = os.environ.get("PHRASELAB_BACKUPS", "")
PHRASELAB_BACKUPS_KEPT = int(os.environ.get("PHRASELAB_BACKUPS_KEPT") or 7)

# Jobs

REDIS_URL = os.environ.get("REDIS_URL", "")
JOB_SILENCE = timedelta(seconds=float(os.environ.get("PHRASELAB_JOB_SILENCE", 30)))
PHRASELAB_LANGUAGE_MODEL = os.environ.get("PHRASELAB_LANGUAGE_MODEL", "openai-community/gpt2")

# Prolific

PROLIFIC_API = os.environ.get("PHRASELAB_PROLIFIC_API", "https://api.prolific.com").rstrip("/")
# Not in backups, so a backup gives no token away, and a restored copy drives no live study.
PROLIFIC_KEY = secret_key(PHRASELAB_HOME, "prolific-key")

# Pages

# A wheel carries these folders inside the package; a checkout has them at the top.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "common.templatetags.workbench",
            ],
        },
    }
]
FORM_RENDERER = "common.forms.WorkbenchRenderer"
LOCALE_PATHS = [_assets / "locale"]  # for annotators' pages; the dashboard is in English
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

# Accounts

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "sign-in"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
# By account, not by address: a classroom shares one address, and we store none.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_CLIENT_IP_CALLABLE = "accounts.signin.no_address"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
SILENCED_SYSTEM_CHECKS = ["axes.W006"]  # asks for a lockout by address

_smtp = urlsplit(os.environ.get("PHRASELAB_SMTP_URL", ""))
EMAIL_HOST, EMAIL_PORT = _smtp.hostname or "", _smtp.port or 587
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_smtp.username or ""), unquote(_smtp.password or "")
EMAIL_USE_TLS = True
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("PHRASELAB_MAIL_FROM", EMAIL_HOST_USER)

# Going public

SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PHRASELAB_URL:
    ALLOWED_HOSTS.append(urlsplit(PHRASELAB_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PHRASELAB_URL]
elif os.environ.get("PHRASELAB_ANY_HOST"):  # set by `serve --host` for a local network
    ALLOWED_HOSTS = ["*"]
if PHRASELAB_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_SSL_HOST = urlsplit(PHRASELAB_URL).netloc
    # For localhost, a browser would refuse every other program's plain pages for a year.
    SECURE_HSTS_SECONDS = 0 if is_local(PHRASELAB_URL) else 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "common.api.ShallowJSONParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_METADATA_CLASS": None,  # the OpenAPI description says what OPTIONS would
    "DEFAULT_PAGINATION_CLASS": "common.api.Paging",
    "DEFAULT_SCHEMA_CLASS": "common.schema.SchemaWithErrors",
    "NUM_PROXIES": 1 if PHRASELAB_URL.startswith("https://") else 0,
    "EXCEPTION_HANDLER": "common.api.handle_error",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Phraselab API",
    "VERSION": version("phraselab"),
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    # Choices stay inline, since several unrelated fields are called `state` or `kind`.
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Refused requests are routine, and their paths can hold one-time links.
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security": {"level": "CRITICAL"},
    },
}
