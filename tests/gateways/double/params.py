"""Stripe's form encoding, checked against the parameter types that the SDK is generated with."""

import re
import sys
from functools import cache
from urllib.parse import parse_qsl

from stripe import RequestOptions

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


def check(params, shape):
    fields = _fields(shape)
    for name in sorted(params.keys() - fields.keys()):
        raise invalid(f"Received unknown parameter: {name}", "parameter_unknown", name)
    for name, (required, nested) in fields.items():
        if required and name not in params:
            raise invalid(f"Missing required param: {name}.", "parameter_missing", name)
        value = params.get(name)
        for each in value if isinstance(value, list) else [value]:
            if nested and isinstance(each, dict):
                check(each, nested)


@cache
def _fields(shape):
    """Each name, with whether it is required and the type of what it holds, if that is a hash."""
    module, fields = vars(sys.modules[shape.__module__]), {}
    for name, annotation in shape.__annotations__.items():
        if name not in RequestOptions.__annotations__:
            nested = re.search(r"\w+Params\w+", repr(annotation))
            fields[name] = ("NotRequired" not in repr(annotation), nested and module[nested[0]])
    return fields
