"""Files that staff have uploaded, kept in the database so that a worker on any host can read them.

waiting → checking → previewed → confirmed → importing → done, or failed on the way. A state is
never entered twice, so a move that names the state it leaves cannot be made twice either.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction

from catalog import models
from shop.db import clock

State = models.Upload.State

STARTS = {State.WAITING: State.CHECKING, State.CONFIRMED: State.IMPORTING}


@dataclass(frozen=True, slots=True)
class Upload:
    id: UUID
    kind: str
    name: str
    options: Mapping[str, Any]
    actor: str
    state: str
    percent: int
    report: Mapping[str, Any]
    created_at: datetime

    @property
    def queued(self) -> bool:
        return self.state in STARTS

    @property
    def running(self) -> bool:
        return self.state in STARTS.values()


_FIELDS = [field.name for field in fields(Upload)]
_rows = models.Upload.objects


@transaction.atomic(using="catalog")
def add(
    content: bytes,
    *,
    kind: str,
    name: str,
    options: Mapping[str, Any],
    actor: str,
    plan: Mapping[str, str] | None = None,
) -> UUID:
    upload = _rows.create(kind=kind, name=name, options=options, actor=actor)
    models.UploadContent.objects.create(upload=upload, content=content, plan=plan)
    return upload.id


def find(upload_id: UUID) -> Upload | None:
    row = _rows.filter(pk=upload_id).values_list(*_FIELDS).first()
    return Upload(*row) if row else None


def latest(kinds: Collection[str], *, limit: int) -> list[Upload]:
    rows = _rows.filter(kind__in=kinds).order_by("-created_at", "-pk").values_list(*_FIELDS)
    return [Upload(*row) for row in rows[:limit]]


def content(upload_id: UUID) -> bytes:
    return bytes(models.UploadContent.objects.get(pk=upload_id).content)


def plan(upload_id: UUID) -> Mapping[str, str] | None:
    """What its preview would change, if it has had one."""
    plans = models.UploadContent.objects.values_list("plan", flat=True)
    found: Mapping[str, str] | None = plans.get(pk=upload_id)
    return found


def keep_plan(upload_id: UUID, plan: Mapping[str, str]) -> None:
    models.UploadContent.objects.filter(pk=upload_id).update(plan=plan)


def move(upload_id: UUID, *, leaving: str, **changes: Any) -> bool:
    """False, with nothing changed, if the upload is no longer in the state `leaving`."""
    return bool(_rows.filter(pk=upload_id, state=leaving).update(seen_at=clock.now(), **changes))


def confirm(upload_id: UUID, *, actor: str) -> bool:
    return move(upload_id, leaving=State.PREVIEWED, state=State.CONFIRMED, percent=0, actor=actor)


def claim() -> Upload | None:
    """Start the upload that has waited longest. Each goes to one caller."""
    queue = _rows.filter(state__in=STARTS).order_by("seen_at").values_list("pk", "state")
    for upload_id, state in list(queue[:10]):
        if move(upload_id, leaving=state, state=STARTS[State(state)], percent=0):
            return find(upload_id)
    return None


def silent(*, since: datetime) -> list[Upload]:
    """Those that were started, and whose worker has given no sign of life since then."""
    rows = _rows.filter(state__in=STARTS.values(), seen_at__lt=since)
    return [Upload(*row) for row in rows.values_list(*_FIELDS)]


def prune(*, before: datetime) -> None:
    _rows.filter(seen_at__lt=before).delete()
