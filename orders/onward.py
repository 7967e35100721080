"""The caller's own page, where its buyer goes after paying or giving up."""

from urllib.parse import urlsplit
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.encoding import iri_to_uri

MAX_URL_LENGTH = 2000

_is_web_address = URLValidator(["http", "https"], message="Give a whole http or https URL.")


def validate_return_url(url: str) -> None:
    _is_web_address(url)
    if len(iri_to_uri(url)) > MAX_URL_LENGTH:
        raise ValidationError(f"A URL has at most {MAX_URL_LENGTH} characters, once encoded.")


def naming(order_id: UUID, return_url: str) -> str:
    """With `order=ID` in its query, once. The rest stays as the caller spelled it."""
    parts = urlsplit(return_url)
    kept = [pair for pair in parts.query.split("&") if pair.partition("=")[0] not in ("", "order")]
    return parts._replace(query="&".join([*kept, f"order={order_id}"])).geturl()
