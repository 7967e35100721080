"""HTTP: hosts, middleware, templates and the REST API."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from shop.settings.environment import SHOP_DATA_DIR, checked, count, env
from shop.settings.plugins import SHOP_PLUGIN_FOLDERS


def _hsts_reach(word: str) -> int:
    return ["host", "subdomains", "preload"].index(word.lower())


def _origins(text: str) -> list[str]:
    """As browsers send them: in lower case, with no slash and no default port."""
    origins = [each.strip().lower().rstrip("/") for each in text.split(",") if each.strip()]
    if not all(re.fullmatch(r"https?://[a-z0-9.:\[\]_-]+", origin) for origin in origins):
        raise ValueError(text)
    return [re.sub(r"^(http:.*):80$|^(https:.*):443$", r"\1\2", origin) for origin in origins]


SHOP_PUBLIC_URL = env.str("SHOP_BASE_URL", "").strip().rstrip("/")
# `shop serve` tells its workers the address that they listen on.
SHOP_BASE_URL = SHOP_PUBLIC_URL or env.str("SHOP_SERVED_URL", "http://127.0.0.1:8000")

_base = urlsplit(SHOP_BASE_URL)
if _base.scheme not in ("http", "https") or not _base.hostname or _base.path:
    raise ImproperlyConfigured(
        f"SHOP_BASE_URL must look like https://shop.example.com, not {SHOP_BASE_URL!r}."
    )

ALLOWED_HOSTS = [_base.hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SHOP_BASE_URL]
SHOP_TRUSTED_PROXIES = env.list("SHOP_TRUSTED_PROXIES", default=["127.0.0.1", "::1"])

if _base.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _base.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Browsers hold a domain to this for the year, and its other hosts may not be the shop's.
    _reach = checked("SHOP_HSTS", "host", _hsts_reach, "host, subdomains or preload")
    SECURE_HSTS_INCLUDE_SUBDOMAINS, SECURE_HSTS_PRELOAD = _reach >= 1, _reach >= 2
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

SHOP_WEB_THREADS = count("SHOP_WEB_THREADS", 32)
DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024

ROOT_URLCONF = "shop.urls"
MIDDLEWARE = [
    "shop.web.health.answer_probes",
    "shop.telemetry.requests.trace_requests",
    "shop.language.speak_to_buyers",
    "shop.web.middleware.refuse_moved_writes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "shop.web.middleware.Refusals",
    "axes.middleware.AxesMiddleware",
]

SHOP_CORS_ORIGINS = CORS_ALLOWED_ORIGINS = checked(
    "SHOP_CORS_ORIGINS", "", _origins, "origins such as https://www.example.com, with commas"
)
if SHOP_CORS_ORIGINS:
    # Only what needs no key. A key that a browser could send would be everyone's.
    CORS_URLS_REGEX = r"^/api/(products|product-groups)/([^/]+/)?$"
    CORS_ALLOW_METHODS, CORS_ALLOW_HEADERS = ["GET", "HEAD"], ["accept", "content-type"]
    MIDDLEWARE.insert(
        MIDDLEWARE.index("django.middleware.security.SecurityMiddleware"),
        "corsheaders.middleware.CorsMiddleware",
    )

# A checkout keeps templates/ at the top; a wheel carries it inside this package.
_package = Path(__file__).resolve().parent.parent
_templates = next(p for p in (_package / "templates", _package.parent / "templates") if p.is_dir())
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [*(folder / "templates" for folder in SHOP_PLUGIN_FOLDERS.values()), _templates],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # so there is no collectstatic step
MEDIA_URL = "/media/"
MEDIA_ROOT = SHOP_DATA_DIR / "media"

# What a key may do beyond viewing. `manage` may do everything.
SHOP_API_SCOPES = {"read": (), "order": ("orders.add_order", "orders.cancel_order")}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "shop.api.access.ApiKeyAuthentication",
        "shop.api.access.LoginAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["shop.api.access.HasRequiredPermission"],
    "DEFAULT_THROTTLE_CLASSES": ["shop.api.strict.RefuseUnknown"],
    "DEFAULT_PARSER_CLASSES": [
        "shop.api.parsers.JSONParser",
        "shop.api.parsers.FormParser",
        "shop.api.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": [
        "rest_framework.renderers.JSONRenderer",
        "shop.api.renderers.BrowsableRenderer",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "shop.api.renderers.Negotiation",
    "DEFAULT_FILTER_BACKENDS": ["shop.api.filters.Filters"],
    "DEFAULT_PAGINATION_CLASS": "shop.api.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "shop.api.schema.Schema",
    "EXCEPTION_HANDLER": "shop.api.problems.handle",
    "DATETIME_FORMAT": "%Y-%m-%dT%H:%M:%S.%fZ",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Shop",
    "DESCRIPTION": "A checkout backend that never loses money or stock.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",  # the first that can describe webhooks
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "shop.webhooks.shapes.describe",
    ],
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "ENUM_NAME_OVERRIDES": {
        "OrderStatus": "orders.models.Status",
        "TextFormat": "catalog.models.Format",
        "PageKind": "orders.models.Page.Kind",
        "InvoiceKind": "orders.models.Invoice.Kind",
        "PaymentStatus": "payments.models.Payment.Status",
        "ReturnStatus": "orders.models.Return.Status",
        "LabelStatus": "shipping.models.Label.Status",
        "DeliveryStatus": "orders.models.Order.Delivery",
        "ShipmentStatus": "shipping.models.Shipment.Status",
    },
}
