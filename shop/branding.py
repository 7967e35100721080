"""The shop's logo and colours, as each process remembers them, so that a page needs no query."""

import hashlib
import logging
import struct
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.urls import reverse

from shop.db import clock
from shop.db.connections import OUTAGES
from shop.errors import describe
from shop.models import Branding
from shop.models.branding import DEFAULT_ACCENT
from shop.values.colours import Palette, palette

logger = logging.getLogger(__name__)

FRESH_FOR = timedelta(seconds=15)
LOGO_BOX = (240, 48)  # the most room that it takes on a page
LOGO_PIXELS = (3 * LOGO_BOX[0], 3 * LOGO_BOX[1])  # for the sharpest screens


@dataclass(frozen=True, slots=True)
class Logo:
    png: bytes
    digest: str
    width: int  # as it is shown
    height: int

    @property
    def url(self) -> str:
        return reverse("storefront:logo", args=[self.digest])


@dataclass(frozen=True, slots=True)
class Look:
    colours: Palette
    logo: Logo | None = None

    @property
    def style_sheet(self) -> str:
        """Empty for the colours that the main one has."""
        accent = self.colours.accent
        return "" if accent == DEFAULT_ACCENT else reverse("storefront:colours", args=[accent[1:]])


@dataclass(slots=True)
class _Memory:
    look: Look
    read_at: datetime | None = None


_memory = _Memory(Look(palette(DEFAULT_ACCENT)))


def last_known() -> Look:
    """For error pages, which must not wait for a database."""
    return _memory.look


def current() -> Look:
    """Another process's change is seen within FRESH_FOR."""
    read_at = _memory.read_at
    return last_known() if read_at and abs(clock.now() - read_at) < FRESH_FOR else reread()


def reread() -> Look:
    _memory.read_at = clock.now()  # first, so that only one thread waits if the database is away
    try:
        stored = Branding.objects.first() or Branding()
        _memory.look = Look(palette(stored.accent), logo_of(stored))
    except OUTAGES as error:
        logger.warning("The logo and colour stay as they were: %s", describe(error))
    _memory.read_at = clock.now()
    return _memory.look


def logo_of(stored: Branding) -> Logo | None:
    if not (png := bytes(stored.logo)):
        return None
    size = struct.unpack(">II", png[16:24])  # where every PNG states it
    scale = min(1, *(room / side for room, side in zip(LOGO_BOX, size, strict=True)))
    width, height = (max(1, round(side * scale)) for side in size)
    return Logo(png, hashlib.sha256(png).hexdigest()[:16], width, height)
