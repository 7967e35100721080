"""The demo's switches, which take a sandbox service down. Outside the demo nothing is ever down."""

from typing import Literal

from django.conf import settings
from django.core.cache import cache

Service = Literal["gateway", "refunds", "carrier"]


def is_down(service: Service) -> bool:
    return bool(settings.SHOP_DEMO and cache.get(f"down:{service}"))


def set_down(service: Service, down: bool) -> None:
    cache.set(f"down:{service}", down, timeout=None)
