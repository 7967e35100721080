"""Exporting and erasing a buyer. A part of `benchmarks.history`."""

from functools import partial

from benchmarks.in_process import heading, staff, time_command, time_json, time_pages, timed


def measure(size: int) -> None:
    from shipping import contract as shipping
    from tests.books import trading
    from tests.support.world import World

    client = staff()
    with World() as world:
        for count in (3, 100):
            heading(f"A buyer with {count} orders")
            email = f"leaving-{count}@example.com"
            buyer = {"email": email, "customer": email, "address": trading.BERLIN}
            orders = [world.place({"KETTLE": 1}, **buyer) for _ in range(count)]
            world.run()
            for order in orders:
                shipping.dispatch(order.id, tracking_number=f"E{order.number}", actor="benchmark")
            world.run()
            page = f"/admin/orders/erasure/buyer/?email={email}"
            time_pages(client, {"their page": page, "export": f"{page}&download"}, repeats=3)
            time_command("export_customer", "export_customer", email)
            post = partial(time_json, send=client.post, body={"email": email})
            post("API, export", url="/api/customer-exports/")
            erasure = post("API, erase", url="/api/erasures/", status=202)
            timed("the erasure itself", world.run)
            assert client.get(f"/api/erasures/{erasure['id']}/").json()["status"] == "completed"
