"""Stores this release's data as a fixture: python -m tests.upgrade.record VERSION."""

import os
import sys
from pathlib import Path

import django


def stop_before(world, step, *, undoing=False):
    """Run the saga up to this step and lose its message. No event is relayed."""
    from orders.models import Order

    while world.queue:
        job = world.queue.popleft()
        if not isinstance(job, dict):
            if "relay" not in job.name:
                world.execute(job)
        elif (
            step in job["args"] and Order.objects.filter(token=job["args"][0])[0].undoing == undoing
        ):
            world.queue.clear()
            return
        else:
            world.execute(job)


def leave_work_unfinished(world):
    """Each order's e-mail address says how it must end."""
    from orders.checkout import STEPS, requests
    from promotions import points
    from promotions.models import Coupon
    from shipping import contract as shipping
    from shop.delivery import relay
    from tests.support.returns import make_return

    Coupon.objects.create(code="TEN", percent_off=10)
    points.adjust("C001", 10_000, actor="fixture", reason="Welcome")

    def place(ending, **fields):
        return world.place(
            {"CABLE": 1}, email=f"{ending}@example.com", coupon="TEN", points=5, **fields
        )

    to_cancel, to_dispatch, to_return = (place(e) for e in ("cancelled", "confirmed", "confirmed"))
    place("cancelled", payment_method=None)  # waiting for its buyer
    world.run()
    shipping.dispatch(to_return.id, tracking_number="T1", actor="fixture")
    world.run()
    for step in STEPS:
        place("confirmed")
        stop_before(world, step.name)
        if step.undo:
            place("cancelled", address={"line1": "REFUSE"})
            stop_before(world, step.name, undoing=True)
    place("confirmed")
    stop_before(world, "its events")
    relay.relay("orders")  # these become deliveries, and the rest stay in their outboxes
    place("confirmed")
    requests.cancel([to_cancel.id], actor="fixture")
    shipping.dispatch(to_dispatch.id, tracking_number="T2", actor="fixture")
    make_return(to_return, 100, restock={"CABLE": 1}, actor="fixture")


def main(version):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connections

    from tests.support.world import World

    settings.SHOP_CHAINS_IN_FLIGHT = 100
    call_command("migrate", verbosity=0)
    with World() as world:
        world.clock.shift(-86_400)
        world.load_products()
        leave_work_unfinished(world)
    (directory := Path(__file__).parent / version).mkdir()
    for connection in connections.all():
        connection.ensure_connection()
        dump = "".join(f"{line}\n" for line in connection.connection.iterdump())
        (directory / f"{connection.alias}.sql").write_text(dump)


if __name__ == "__main__":
    main(sys.argv[1])
