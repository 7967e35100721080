import base64
import secrets
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from shop.db import clock
from shop.network import deadline, http
from shop.values.ids import new_id

MAX_ENDPOINTS = 20  # each has a delivery worker, threads, and a copy of every event that it takes
LOOKUP_SECONDS = 3


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def validate_url(url: str) -> None:
    """Tells the caller early. The guard itself is in the adapter, since a name can be repointed."""
    try:
        parts = urlsplit(str(requests.Request("POST", url).prepare().url))
        if parts.scheme not in ("http", "https") or not parts.hostname or not url.isprintable():
            raise ValueError(url)
        if parts.username is not None:
            raise ValidationError("Leave out the user name and password. Webhooks are signed.")
        if not settings.SHOP_WEBHOOKS_ALLOW_PRIVATE:
            with deadline.within(LOOKUP_SECONDS):
                http.resolve(parts.hostname, public_only=True)
    except http.PrivateAddress as error:
        raise ValidationError(str(error)) from None
    except ValueError:
        raise ValidationError("Give a URL such as https://example.com/webhooks.") from None
    except OSError:
        pass  # the name may exist by the time there is something to send


class WebhookEndpoint(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    url = models.CharField("URL", max_length=2000, validators=[validate_url])
    description = models.CharField(max_length=200, blank=True)
    types = models.JSONField(default=list, blank=True, help_text="Empty for every type.")
    secret = models.CharField(max_length=100, default=new_secret, editable=False)
    enabled = models.BooleanField(
        default=True, help_text="Events that occur while it is disabled are never sent to it."
    )
    created_at = models.DateTimeField(default=clock.now, editable=False)
    # Who added it through the API, and under which Idempotency-Key.
    actor = models.TextField(blank=True, editable=False)
    key = models.CharField(max_length=255, blank=True, editable=False)

    class Meta:
        db_table = "shop_endpoint"
        constraints = [
            models.UniqueConstraint(
                fields=["actor", "key"], condition=~models.Q(key=""), name="one_endpoint_a_key"
            )
        ]

    def __str__(self) -> str:
        """Without the path, which is itself a credential at some services."""
        return f"Webhook endpoint at {urlsplit(self.url).netloc}"

    def clean(self) -> None:
        if self._state.adding and WebhookEndpoint.objects.count() >= MAX_ENDPOINTS:
            raise ValidationError(f"A shop has at most {MAX_ENDPOINTS} endpoints. Delete one.")

    @property
    def subscriber_name(self) -> str:
        return f"webhook:{self.id}"
