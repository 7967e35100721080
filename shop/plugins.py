"""A plugin is a Django app named in SHOP_PLUGINS. Its `plugin.py` declares what it adds.

Shop's own gateways and carriers are declared in the same way. docs/plugins.md is the guide.
"""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from shop.errors import describe

BUILT_IN = ("payments", "shipping")
MAX_NAME_LENGTH = 20  # of a gateway or a carrier, which is stored with what it handled


class BadPlugin(ImproperlyConfigured):
    def __init__(self, plugin: str, fault: object) -> None:
        super().__init__(f"The plugin {plugin} cannot be used. {fault}")


def listed[T](name: str, kind: type[T]) -> Iterator[tuple[str, T]]:
    """Each item of every plugin's list of this name, with the plugin that it came from."""
    for plugin, items in _declared(name):
        if not (isinstance(items, list | tuple) and all(isinstance(i, kind) for i in items)):
            raise BadPlugin(plugin, f"{name} must be a list of {kind.__name__}.")
        yield from ((plugin, item) for item in items)


def named(name: str) -> Iterator[tuple[str, str, Any]]:
    """Each key and value of every plugin's dict of this name, after the plugin's own name."""
    owners: dict[str, str] = {}
    for plugin, items in _declared(name):
        if not (isinstance(items, Mapping) and all(isinstance(key, str) for key in items)):
            raise BadPlugin(plugin, f"{name} must be a dict whose keys are names.")
        for key, value in items.items():
            if (owner := owners.setdefault(key, plugin)) != plugin:
                raise BadPlugin(plugin, f"{owner} has {key!r} in {name} already.")
            yield plugin, key, value


@cache
def providers(name: str, protocol: Any) -> dict[str, Any]:
    """Gateways or carriers: classes with the protocol's methods, or functions that make one."""
    methods = [key for key, value in vars(protocol).items() if callable(value) and key[0] != "_"]
    for plugin, key, make in named(name):
        if not (key.isidentifier() and key.islower() and len(key) <= MAX_NAME_LENGTH):
            rule = f"up to {MAX_NAME_LENGTH} small letters, digits and _"
            raise BadPlugin(plugin, f"{key!r} cannot be a name in {name}: use {rule}.")
        if not callable(make):
            raise BadPlugin(plugin, f"{name}[{key!r}] must be a class.")
        if isinstance(make, type) and (lacks := [m for m in methods if not hasattr(make, m)]):
            raise BadPlugin(plugin, f"{name}[{key!r}] lacks {', '.join(lacks)}.")
    return {key: make for _, key, make in named(name)}


def require_chosen(setting: str, among: Mapping[str, Any]) -> None:
    if (chosen := getattr(settings, setting)) and chosen not in among:
        raise ImproperlyConfigured(f"{setting} must be {' or '.join(among)}, not {chosen!r}.")


def submodules(name: str) -> list[tuple[str, str]]:
    """Each plugin that has a module of this name, with that module's path."""
    paths = ((plugin, f"{plugin}.{name}") for plugin in settings.SHOP_PLUGINS)
    return [(plugin, path) for plugin, path in paths if find_spec(path)]


@contextmanager
def blaming(plugin: str) -> Iterator[None]:
    """A fault that is found inside this block is this app's, if it is a plugin."""
    try:
        yield
    except ImproperlyConfigured as fault:
        if plugin not in settings.SHOP_PLUGINS or isinstance(fault, BadPlugin):
            raise
        raise BadPlugin(plugin, fault) from fault


def blame(error: Exception) -> BadPlugin | None:
    """The plugin whose code was running when this was raised."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    for file, line in reversed(places):
        for plugin, folder in settings.SHOP_PLUGIN_FOLDERS.items():
            if Path(file).is_relative_to(folder):
                return BadPlugin(plugin, f"{describe(error)} ({Path(file).name}, line {line})")
    return None


def _declared(name: str) -> Iterator[tuple[str, Any]]:
    for plugin, path in [*((each, f"{each}.plugin") for each in BUILT_IN), *submodules("plugin")]:
        declared = vars(import_module(path))
        if name in declared:
            yield plugin, declared[name]
        elif close := get_close_matches(name, declared, cutoff=0.92):  # it would do nothing
            raise BadPlugin(plugin, f"Its plugin.py has {close[0]}, where Shop reads {name}.")
