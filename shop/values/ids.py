"""Identifiers."""

import os
import time
from datetime import datetime
from uuid import UUID


def new_id() -> UUID:
    """A version 7 UUID. They rise with time, so new rows share the last pages of an index."""
    value = (time.time_ns() // 1_000_000) << 80 | int.from_bytes(os.urandom(10))
    return UUID(int=value & ~(0xF << 76 | 0x3 << 62) | (0x7 << 76 | 0x2 << 62))


def first_id_at(moment: datetime) -> UUID:
    """A bound that lies below every id made from that moment on."""
    return UUID(int=int(moment.timestamp() * 1000) << 80)
