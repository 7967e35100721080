"""What has done its job is deleted. What guards against a repeat, or awaits someone, stays."""

from datetime import timedelta

from django.utils import timezone

from inventory.models import Reservation
from orders import feed
from orders.models import OutboxEvent
from payments.models import Payment
from shipping.models import InboxEvent
from shop.delivery import pruning
from shop.models import Alert, Delivery
from shop.tasks import prune_events


def prune_after(world, **time):
    world.clock.shift(timedelta(**time))
    prune_events()
    feed.prune()


def test_delivered_rows_go_after_three_days_and_receipts_after_ninety(world, monkeypatch):
    monkeypatch.setattr(pruning, "BATCH_SIZE", 2)
    orders = [world.buy({"CABLE": 1}), world.buy({"CABLE": 1}, payment_method="pm_declined")]
    prune_after(world, days=2)
    assert all(map(world.events, orders))
    assert Delivery.objects.count() > pruning.BATCH_SIZE

    prune_after(world, days=2)
    assert {type.partition(".")[0] for order in orders for type in world.events(order)} == {"order"}
    assert (Delivery.objects.count(), InboxEvent.objects.count()) == (0, 1)

    prune_after(world, days=90)
    assert InboxEvent.objects.count() == 0
    assert not any(map(world.events, orders))
    assert (Reservation.objects.count(), Payment.objects.count()) == (2, 2)
    assert world.findings() == []


def test_nothing_undelivered_is_ever_pruned(world, subscribe, publish):
    subscribe()
    ids = publish({}, {}, {})
    world.run()
    for id, status in zip(ids, ["pending", "dead", "discarded"], strict=True):
        Delivery.objects.filter(event_id=id).update(status=status)
    unrelayed = publish({})
    prune_after(world, days=29)
    assert Delivery.objects.count() == 3
    prune_after(world, days=365)

    assert set(Delivery.objects.values_list("status", flat=True)) == {"pending", "dead"}
    assert [event.id for event in OutboxEvent.objects.all()] == unrelayed


def test_only_mailed_alerts_are_pruned(world):
    Alert.about("test", ["mailed", "not mailed"])
    Alert.objects.filter(message="mailed").update(mailed_at=timezone.now())
    prune_after(world, days=29)
    assert Alert.objects.count() == 2
    prune_after(world, days=2)

    assert Alert.objects.get().message == "not mailed"
