"""Stripe's form encoding, checked against the parameter types that the SDK is generated with."""

import re
from functools import cache
from types import UnionType
from typing import Literal, NotRequired, Union, get_args, get_origin, get_type_hints
from urllib.parse import parse_qsl

from stripe import RequestOptions
from typing_extensions import is_typeddict

from tests.gateways.double.account import invalid


def decode(form):
    """`a[b][0]=c` becomes {"a": {"b": ["c"]}}."""
    tree = {}
    for name, value in parse_qsl(form, keep_blank_values=True):
        *path, leaf = re.findall(r"[^\[\]]+", name)
        branch = tree
        for key in path:
            branch = branch.setdefault(key, {})
        branch[leaf] = value
    return _with_lists(tree)


def _with_lists(node):
    if not isinstance(node, dict):
        return node
    children = {key: _with_lists(value) for key, value in node.items()}
    return list(children.values()) if "0" in children else children


def check(params, shape, path=""):
    fields = _fields(shape)
    for name in sorted(params.keys() - fields.keys()):
        where = _within(path, name)
        raise invalid(f"Received unknown parameter: {name}", "parameter_unknown", where)
    for name, (required, kind) in fields.items():
        where = _within(path, name)
        if required and name not in params:
            raise invalid(f"Missing required param: {where}.", "parameter_missing", where)
        if name in params and not _fits(params[name], kind, where):
            raise invalid(f"Invalid {where}: {params[name]!r}", param=where)


def _within(path, name):
    return f"{path}[{name}]" if path else name


def _fits(value, kind, path):
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        # The SDK adds `str` to a list of values, for those that later versions of the API bring.
        listed = any(get_origin(each) is Literal and get_args(each) != ("",) for each in options)
        return any(_fits(value, each, path) for each in options if not (listed and each is str))
    if origin is Literal:
        return value in options
    if origin is list:
        return isinstance(value, list) and all(_fits(each, options[0], path) for each in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(v, options[1], path) for v in value.values())
    if is_typeddict(kind) and isinstance(value, dict):
        check(value, kind, path)
        return True
    pattern = {bool: "true|false", int: "-?[0-9]+", str: "(?s).*"}.get(kind)
    return bool(pattern and isinstance(value, str) and re.fullmatch(pattern, value))


@cache
def _fields(shape):
    """Each name, with whether it is required and its type."""
    own = {
        k: v for k, v in shape.__annotations__.items() if k not in RequestOptions.__annotations__
    }
    holder = type("Params", (), {"__annotations__": own, "__module__": shape.__module__})
    hints = get_type_hints(holder, include_extras=True)
    return {
        name: (False, get_args(kind)[0]) if get_origin(kind) is NotRequired else (True, kind)
        for name, kind in hints.items()
    }
