"""A small run of `python -m benchmarks.stripe_faults`."""

from orders.models import Order
from tests.gateways.storm import Storm


def test_the_ledgers_match_after_dropped_lost_and_delayed_requests(world, double):
    storm = Storm(world, double, seed=1)
    storm.run(40)

    assert list(storm.disagreements()) == []
    assert min(double.faults["drop"], double.faults["lose"], storm.late["confirm"]) > 0
    confirmed = Order.objects.filter(status="confirmed").first()

    double.charges(confirmed.id)[0]["amount_received"] *= 2
    assert any(f"{confirmed} is confirmed" in each for each in storm.disagreements())
