"""Renews the leases of the claims that this process is working on."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction

from saga.flows import Flow
from shop.background.trigger import Trigger
from shop.db import clock


class Leases:
    def __init__(self, flow: Flow[Any]) -> None:
        self.flow = flow
        self.alive: set[UUID] = set()
        self.trigger = Trigger(
            f"leases of {flow.name}", self._renew, delay=settings.SHOP_LEASE_SECONDS / 4
        )

    def keep(self, token: UUID) -> None:
        self.alive.add(token)
        self.trigger.notify()

    def drop(self, token: UUID) -> None:
        self.alive.discard(token)

    @contextmanager
    def renewing(self, token: UUID) -> Iterator[None]:
        self.keep(token)
        try:
            yield
        finally:
            self.drop(token)

    def hand_back(self, tokens: Collection[UUID]) -> None:
        """Let another worker have these sagas now, not when their leases end."""
        self._update(tokens, token=None, straggling=False, due_at=clock.now())

    def _renew(self, notifications: int) -> float:
        if tokens := list(self.alive):
            self.trigger.notify()
            lease = timedelta(seconds=settings.SHOP_LEASE_SECONDS)
            self._update(tokens, due_at=clock.now() + lease)
        return 0

    def _update(self, tokens: Collection[UUID], **values: Any) -> None:
        """A row that is locked is being changed, or is nobody else's reason to wait."""
        sagas = self.flow.model._default_manager
        with transaction.atomic(using=self.flow.alias):
            held = sagas.filter(token__in=tokens).select_for_update(skip_locked=True)
            sagas.filter(pk__in=held.values("pk")).update(**values)
