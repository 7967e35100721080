"""Raises one alert for each cause of attention, in every flow."""

from functools import cache
from typing import Any

from saga.flows import Flow
from shop.background.trigger import Trigger, draining
from shop.db import bulk
from shop.models import Alert

BATCH_SIZE = 1000


@cache
def trigger(flow: Flow[Any]) -> Trigger:
    return draining(f"alerts of {flow.name}", lambda: _raise_alerts(flow) == BATCH_SIZE)


def _raise_alerts(flow: Flow[Any]) -> int:
    """The alerts commit first, under their causes' ids, so a repeat adds none."""
    rows = flow.model.attention_model()._default_manager
    needy = flow.model._default_manager.filter(needs_attention=True).values("id")
    if causes := list(rows.filter(alerted=False, saga_id__in=needy)[:BATCH_SIZE]):
        sagas = {s.id: s for s in bulk.fetch(flow.model, {c.saga_id for c in causes}, by="id")}
        ids = [cause.pk for cause in causes]
        messages = [f"{sagas[cause.saga_id]}: {cause.message}" for cause in causes]
        Alert.about("needs_attention", messages, event_ids=ids)
        rows.filter(pk__in=ids).update(alerted=True)
    return len(causes)
