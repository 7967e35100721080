"""E-mail and outgoing webhooks."""

from email.utils import formataddr, parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from shop.settings.core import SHOP_NAME
from shop.settings.environment import SHOP_DATA_DIR, checked, env
from shop.settings.web import SHOP_BASE_URL
from shop.values import emails


def _mail_server() -> dict[str, Any]:
    url = env.str("SHOP_EMAIL_URL", "").strip() or "filemail://"
    try:
        # django-environ would cut the first slash off the folder.
        folder = unquote(url.partition("://")[2]) if urlsplit(url).scheme == "filemail" else ""
        return dict(env.email_url_config(url), EMAIL_FILE_PATH=folder)
    except ValueError, ImproperlyConfigured:  # the value may hold a password, so it is not shown
        raise ImproperlyConfigured(
            "SHOP_EMAIL_URL must look like smtp+tls://user:password@mail.example.com:587."
        ) from None


def _sender(text: str) -> str:
    name, address = parseaddr(text)
    mailbox, _, domain = address.rpartition("@")
    if not (mailbox and domain and text.isprintable()):
        raise ValueError(text)
    return formataddr((name or " ".join(SHOP_NAME.split()), emails.to_ascii(address)))


_mail = _mail_server()
EMAIL_BACKEND = _mail["EMAIL_BACKEND"].replace("django.core.mail.backends.smtp", "shop.mail.smtp")
EMAIL_FILE_PATH = _mail["EMAIL_FILE_PATH"] or SHOP_DATA_DIR / "mail"
# Port 465 speaks TLS from the first byte, though django-environ reads smtps:// as STARTTLS.
EMAIL_USE_SSL = bool(_mail.get("EMAIL_USE_SSL")) or _mail["EMAIL_PORT"] == 465
EMAIL_USE_TLS = bool(_mail.get("EMAIL_USE_TLS")) and not EMAIL_USE_SSL
EMAIL_HOST = _mail["EMAIL_HOST"] or "localhost"
EMAIL_PORT = _mail["EMAIL_PORT"] or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_HOST_USER = _mail["EMAIL_HOST_USER"] or ""
EMAIL_HOST_PASSWORD = _mail["EMAIL_HOST_PASSWORD"] or ""
EMAIL_TIMEOUT = 10

_host = str(urlsplit(SHOP_BASE_URL).hostname)
_domain = "localhost" if ":" in _host or _host.replace(".", "").isdigit() else _host
DEFAULT_FROM_EMAIL = checked(
    "SHOP_FROM_EMAIL", f"shop@{_domain}", _sender, "an address such as orders@example.com"
)

# Staff who hold this permission get the alerts.
SHOP_ALERT_PERMISSION = "orders.retry_order"

SHOP_WEBHOOKS_ALLOW_PRIVATE = env.bool("SHOP_WEBHOOKS_ALLOW_PRIVATE", False)
