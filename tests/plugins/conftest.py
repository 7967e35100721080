import sys

import pytest
from django.apps import apps

from orders import reasons
from orders.checkout import CHECKOUT
from orders.erasing import ERASURE
from saga.flows import registered
from shop import plugins
from shop.events.event import plugins_subscribers
from tests.plugins.writing import write

IMPORTS = "from saga import *\nfrom orders.contract import *\n"


def forget():
    for cached in (registered, plugins.providers, plugins_subscribers, reasons.known):
        cached.cache_clear()
    for name in ("steps", "by_name"):
        for flow in (CHECKOUT, ERASURE):
            vars(flow).pop(name, None)


@pytest.fixture
def start_with(tmp_path, settings, monkeypatch):
    """What each app does at start-up, with these plugins."""

    def start(**sources):
        for name, source in sources.items():
            write(tmp_path, name, plugin=IMPORTS + source)
        monkeypatch.syspath_prepend(tmp_path)
        settings.SHOP_PLUGINS = list(sources)
        forget()
        for label in ("shop", "saga", "payments", "shipping", "orders"):
            apps.get_app_config(label).ready()
        return [sys.modules[f"{name}.plugin"] for name in sources]

    yield start
    for name in settings.SHOP_PLUGINS:
        del sys.modules[name], sys.modules[f"{name}.plugin"]
    settings.SHOP_PLUGINS = []
    forget()
