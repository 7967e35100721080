"""The Django apps that extend this shop."""

from importlib.util import find_spec
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from shop.settings.environment import env


def _folder(name: str) -> Path:
    try:
        spec = find_spec(name)
    except ImportError, ValueError:
        spec = None
    if not (spec and spec.submodule_search_locations):
        raise ImproperlyConfigured(f"SHOP_PLUGINS names {name}, but no such package is installed.")
    return Path(next(iter(spec.submodule_search_locations)))


SHOP_PLUGINS = list(dict.fromkeys(env.str("SHOP_PLUGINS", "").replace(",", " ").split()))
SHOP_PLUGIN_FOLDERS = {name: _folder(name) for name in SHOP_PLUGINS}
