"""Subscribers and deliveries as operators know them."""

from collections.abc import Sequence

from shop.directory import number_orders
from shop.models import Delivery, WebhookEndpoint


def endpoints() -> dict[str, WebhookEndpoint]:
    """By the name that their deliveries carry."""
    return {endpoint.subscriber_name: endpoint for endpoint in WebhookEndpoint.objects.all()}


def subscriber(name: str, known: dict[str, WebhookEndpoint]) -> str:
    if endpoint := known.get(name):
        return f"{endpoint.description} ({endpoint})" if endpoint.description else str(endpoint)
    return "A deleted endpoint" if name.startswith("webhook:") else name


def in_words(deliveries: Sequence[Delivery]) -> list[str]:
    number_orders(deliveries)
    known = endpoints()
    return [f"{each} to {subscriber(each.subscriber, known)}" for each in deliveries]
