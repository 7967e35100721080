"""The ledgers' lists, and a small and a large order from its quote to its returns. A part of
`benchmarks.history`."""

import time
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from benchmarks import buyers
from benchmarks.in_process import heading, staff, time_form, time_json, time_pages, timed

ADMIN = {
    "movements": "inventory/movement/",
    "movements of a SKU": "inventory/movement/?q=SKU-7",
    "movements of an order": "inventory/movement/?q=7",
    "dispatch queue": "shipping/shipment/",
    "shipments, all": "shipping/shipment/?status=all",
    "shipments, by number": "shipping/shipment/?q=7",
    "shipments, by tracking number": "shipping/shipment/?q=T7",
    "payments": "payments/payment/",
    "payments, by reference": "payments/payment/?q=ref_7",
    "payments still owed": "payments/payment/?owing=yes",
    "redemptions, by customer": "promotions/redemption/?q=C7",
    "returns": "orders/return/",
    "returns, requested": "orders/return/?status__exact=requested",
    "returns, of an order": "orders/return/?q=13",
    "invoices": "orders/invoice/",
    "invoices, credit notes": "orders/invoice/?kind__exact=credit_note",
    "invoices, of an order": "orders/invoice/?q=13",
    "deliveries": "shop/delivery/",
}


def api() -> dict[str, str]:
    old = time.strftime("%FT%TZ", time.gmtime(time.time() - 25 * 86400))
    return {
        "250 orders": "orders/?limit=250",
        "orders, by e-mail": f"orders/?email={buyers.everyone()[7][1].upper()}",
        "orders, by reference": "orders/?reference=R7",
        "orders, before a day long ago": f"orders/?created_before={old}",
        "orders, after it": f"orders/?created_after={old}",
        "orders, cancelled before it": f"orders/?created_before={old}&status=cancelled",
        "orders, partly dispatched": "orders/?partly_dispatched=true",
        "orders, summary": "orders/summary/",
        "250 returns": "returns/?limit=250",
        "returns, requested": "returns/?status=requested",
        "250 shipments": "shipments/?limit=250",
        "shipments, ready": "shipments/?status=ready",
        "250 events": "events/?limit=250",
    }


def sell(world: Any, client: Any, lines: int) -> dict[str, Any]:
    from tests.books.trading import BERLIN
    from tests.support.world import body

    skus = [f"LINE-{n}" for n in range(lines)]
    goods = [
        {"sku": sku, "name": f"Article {n}", "price": f"{3 + n % 17}.{n % 100:02}"}
        | {"tax_class": "standard" if n % 3 else "reduced", "weight_grams": 20}
        for n, sku in enumerate(skus)
    ]
    client.put("/api/products/", goods, "application/json")
    client.put("/api/stock/", [{"sku": sku, "on_hand": 99} for sku in skus], "application/json")
    order = body(dict.fromkeys(skus, 4), address=BERLIN, coupon="TEN")
    time_json("API, quote", client.post, "/api/quotes/", order)
    placed = time_json("API, place", client.post, "/api/orders/", order, 201)
    timed("  checkout, invoice and mail", world.run)
    return dict(placed)


def ship(world: Any, client: Any, order: Any) -> None:
    api, admin = f"/api/shipments/{order.id}/", f"/admin/shipping/shipment/{order.id}/"
    one_of_each = {"items": [{"sku": sku, "quantity": 1} for sku in order.units]}
    time_pages(client, {"packing slip": f"{admin}slip/"}, repeats=3)
    time_json("API, label", client.post, f"{api}labels/", one_of_each, 201)
    timed("  buying it", world.run)
    number = client.get(f"{api}labels/").json()[0]["tracking_number"]
    time_json("API, parcel", client.post, f"{api}dispatch/", {"tracking_number": number})
    timed("  stock and mail", world.run)
    time_form("admin, label", client, f"{admin}do/buy_label/")
    world.run()
    time_form("admin, parcel", client, f"{admin}do/dispatch/")
    world.run()


def take_back(world: Any, client: Any, order: Any) -> None:
    from tests.support.shoppers import Shopper

    items = {"items": [{"sku": sku, "quantity": 1, "restock": True} for sku in order.units]}
    time_json("API, return", client.post, f"/api/orders/{order.id}/returns/", items, 201)
    timed("  refund, stock and credit note", world.run)
    places = range(len(order.units))
    url, typed = f"/admin/orders/order/{order.pk}/do/accept_return/", {"reason": "Unwanted"}
    time_form("admin, return", client, url, **typed, **{f"returned_{n}": 1 for n in places})
    world.run()
    buyer, page = Shopper(), urlsplit(order.page_url).path
    form = buyer.open(page).fields | {f"quantity_{n}": 1 for n in places}
    timed("buyer, ask to return", partial(buyer.client.post, f"{page}return/", form), status=302)
    world.run()
    asked = order.returns.latest("number")
    time_form("admin, approve", client, f"/admin/orders/return/{asked.pk}/do/approve/")
    world.run()


def look_back(client: Any, order: Any) -> None:
    pages = {
        "buyer, order": urlsplit(order.page_url).path,
        "buyer, invoice": order.invoices.first().path,
        "admin, order": f"/admin/orders/order/{order.pk}/change/",
        "admin, shipment": f"/admin/shipping/shipment/{order.id}/change/",
        "admin, return": f"/admin/orders/return/{order.returns.first().pk}/change/",
        "API, order": f"/api/orders/{order.id}/",
        "API, invoices": f"/api/orders/{order.id}/invoices/",
    }
    time_pages(client, pages, repeats=3)


def measure(size: int) -> None:
    from orders.models import Order
    from orders.pricing import MAX_LINES
    from tests.support.world import World

    heading("Lists")
    client = staff()
    time_pages(client, {name: f"/admin/{url}" for name, url in ADMIN.items()}, repeats=3)
    time_pages(client, {f"API, {name}": f"/api/{url}" for name, url in api().items()}, repeats=3)
    with World() as world:
        for lines in (2, MAX_LINES):
            heading(f"An order of {lines} lines")
            order = Order.objects.get(id=sell(world, client, lines)["id"])
            ship(world, client, order)
            take_back(world, client, order)
            look_back(client, order)
