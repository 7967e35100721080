"""Values as a JSON column stores them."""

from typing import Any

import orjson


def as_json(value: object) -> Any:
    """Dataclasses as dicts and tuples as lists, many times faster than `asdict`."""
    return orjson.loads(orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS))
