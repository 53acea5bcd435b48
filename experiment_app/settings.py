"""Settings. Users change them through the environment variables in docs/deploy.md."""

import hashlib
import sys
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import environ

from experiment_app.storage.data_folder import make_data_folder
from experiment_app.storage.database import configure_database
from experiment_app.storage.secret import stored_secret
from models_engine import __version__

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel holds static/ and templates/ inside the package; a checkout holds them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "static").is_dir() else PACKAGE_DIR.parent

DATA_DIR = Path(env.str("CHASELAB_DATA", "") or "chaselab-data").expanduser().resolve()
DATABASES = {"default": configure_database(env.str("DATABASE_URL", ""), DATA_DIR)}
make_data_folder(DATABASES["default"])
SECRET_KEY = env.str("CHASELAB_SECRET_KEY", "") or stored_secret(DATABASES["default"])

DEBUG = env.bool("CHASELAB_DEBUG", False)

PUBLIC_URL = env.str("CHASELAB_URL", "").strip().rstrip("/").lower()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("CHASELAB_HOSTS", default=[])]
if PUBLIC_URL:
    public = urlsplit(PUBLIC_URL)
    if public.scheme not in ("http", "https") or not public.hostname or public.path:
        sys.exit(f"CHASELAB_URL: expected a form like https://lab.example.org, not {PUBLIC_URL}.")
    ALLOWED_HOSTS.append(public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    if public.scheme == "https":  # which a reverse proxy provides
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
        SECURE_SSL_HOST = public.netloc
        SECURE_REDIRECT_EXEMPT = ["^health"]
        SECURE_HSTS_SECONDS = 365 * 24 * 3600
SILENCED_SYSTEM_CHECKS = [
    "axes.W006",  # sign-ins are not counted by address, because addresses are never stored
    "security.W005",  # HSTS for subdomains, and
    "security.W021",  # HSTS preloading, would bind sites of the institution that are not ours
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "experiment_app",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "rest_framework",
    "axes",
    "django_q",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "experiment_app.hosting.limits.limit_bodies",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "experiment_app.hosting.limits.limit_rates",
    "experiment_app.hosting.health.fail_fast",
    "experiment_app.hosting.shortcut.shortcut",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "experiment_app.accounts.access.never_cache_signed_in",
    "experiment_app.hosting.limits.limit_strangers",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "experiment_app.web.idempotency.IdempotencyMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "experiment_app.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "experiment_app.templatetags.chaselab"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "experiment_app.web.forms.Renderer"
TIME_ZONE = "UTC"
USE_I18N = False

plotly = find_spec("plotly")
assert plotly
assert plotly.origin
STATICFILES_DIRS = [ASSETS_DIR / "static", ("plotly", Path(plotly.origin).parent / "package_data")]
# The URL changes whenever a file does, so browsers may keep every file for ever.
static_content = b"".join(path.read_bytes() for path in sorted(ASSETS_DIR.glob("static/**/*.*")))
STATIC_URL = f"/static/{hashlib.sha256(static_content).hexdigest()[:10]}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = None if DEBUG else "."

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # Plotly styles its toolbar inline and saves figures through data: and blob: images.
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:", "blob:"],
        "media-src": ["'self'", "blob:"],  # a participant's video plays from memory
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
DATA_UPLOAD_MAX_MEMORY_SIZE = 4 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # the Texts page has one for each option of each question
DATA_UPLOAD_MAX_NUMBER_FILES = 500  # each stays open while its upload is handled

# Not in a cookie: after a double click, the browser drops the reply that would have set it.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Failed sign-ins are counted for each account, because addresses are never stored.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_CLIENT_IP_CALLABLE = lambda request: None  # noqa: E731
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["experiment_app.web.parsing.BoundedJSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "experiment_app.web.api_errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Chaselab",
    "VERSION": __version__,
    "SCHEMA_PATH_PREFIX": "/api",
    "POSTPROCESSING_HOOKS": [],  # choices stay with their fields, so their names cannot clash
}

Q_CLUSTER = {
    "name": "chaselab",
    "orm": "default",
    "workers": 1,
    "queue_limit": 1,  # so that a busy host leaves tasks to the others
    # A task that has not ended is offered again after `retry` seconds, in case its worker died.
    # Each task brings its own, longer time limit; see jobs/queue.py.
    "retry": 10,
    "timeout": 10,
    "save_limit": -1,  # results are kept with their jobs
    "catch_up": False,  # a clean-up that was missed is made up for once
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "experiment_app.hosting.logs.PrivateFormatter"}},
    "filters": {"once": {"()": "experiment_app.hosting.logs.WithoutRepeats"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "private", "filters": ["once"]}
    },
    "loggers": {
        "axes": {"level": "ERROR"},  # its warnings quote the visitor's browser
        "psycopg.pool": {"level": "ERROR"},  # and these repeat ours
        "django-q": {"level": "CRITICAL"},  # jobs log their own failures, without quoting data
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
