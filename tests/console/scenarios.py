"""How to reach each of the admin's forms with something to do. Every form needs one.

A scenario is named like the form's URL, and takes fixtures. It returns the row to act on (None if
the form has none) and what to type, by field name. A reason is typed for it.
"""

from catalog.models import Image, Product
from inventory.models import Stock
from orders import erasing, labels, returning
from orders.checkout import requests
from orders.erasure.starting import erase
from orders.models import LabelPurchase
from promotions import points
from promotions.models import Account
from shipping import holds
from shipping.contract import request_label
from shipping.models import Shipment
from shop.models import Delivery, WebhookEndpoint
from tests.admin.staff import letters
from tests.support.faults import databases_down
from tests.support.returns import ask_to_return, make_return


def orders_order_retry(stuck):
    return stuck, {}


def orders_order_cancel(world):
    return world.buy(), {}


def orders_order_take_over(stuck):
    return stuck, {}


def orders_order_record(ann, stuck):
    ann.do("take_over", stuck)
    return stuck, {}


def orders_order_hand_back(ann, stuck):
    ann.do("take_over", stuck)
    return stuck, {"unpaid": True}


def orders_order_accept_return(dispatched):
    return dispatched(), {"amount": "650,00", "returned_0": "1", "restock_0": "1"}


def orders_return_approve(dispatched):
    return ask_to_return(dispatched(), {"MOUSE": 2}), {"restock_0": "1"}


def orders_return_reject(dispatched):
    return ask_to_return(dispatched(), {"MOUSE": 2}), {}


def orders_return_retry(world, dispatched):
    unpaid = make_return(dispatched(payment_method="pm_refund_fails"), 100)
    world.run()
    return unpaid, {}


def orders_return_dismiss(dispatched):
    flagged = make_return(dispatched(), 100)
    returning.requests.flag([flagged.id], cause="tests", message="Look at this.")
    return flagged, {}


def orders_order_dismiss(world):
    order = world.buy()
    requests.flag([order.id], cause="tests", message="Look at this.")
    return order, {}


def orders_auditrun_run():
    return None, {}


def catalog_image_retry():
    laptop = Product.objects.get(sku="LAPTOP")
    return Image.objects.create(product=laptop, name="lost.png", state="failed"), {}


def inventory_stock_adjust():
    return Stock.objects.get(sku="LAPTOP"), {"change": "+10"}


def inventory_stock_adjust_any():
    return None, {"sku": "LAPTOP", "change": "+10"}


def promotions_account_adjust():
    points.adjust("crm-7", 5, actor="tests", reason="Welcome")
    return Account.objects.get(), {"change": "100"}


def promotions_account_adjust_any():
    return None, {"customer": "crm-7", "change": "100"}


def shipping_shipment_dispatch(world):
    return Shipment.objects.get(pk=world.buy().id), {"tracking_number": "T1"}


def shipping_shipment_correct(dispatched):
    return Shipment.objects.get(pk=dispatched().id), {"tracking_number": "T2"}


def shipping_shipment_buy_label(world):
    return Shipment.objects.get(pk=world.buy().id), {}


def shipping_shipment_void_label(world):
    order = world.buy()
    request_label(order.id, actor="tests")
    world.run()
    return Shipment.objects.get(pk=order.id), {}


def orders_order_readdress(world):
    return world.buy(), {"line1": "2 Side St"}


def orders_labelpurchase_retry(world):
    request_label(world.buy().id, actor="tests")
    with databases_down("sandbox"):
        world.run()
    return LabelPurchase.objects.get(), {}


def orders_labelpurchase_dismiss(world):
    request_label(world.buy().id, actor="tests")
    world.run()
    labels.requests.flag([LabelPurchase.objects.get().id], cause="damaged", message="Look.")
    return LabelPurchase.objects.get(), {}


def orders_erasure_erase(dispatched):
    return None, {"email": dispatched().email, "understood": True}


def orders_erasure_retry(world):
    erasure = erase("buyer@example.com", actor="tests")
    with databases_down("promotions"):
        world.run()
    return erasure, {}


def orders_erasure_dismiss(world):
    erasure = erase("buyer@example.com", actor="tests")
    erasing.requests.flag([erasure.id], cause="damaged", message="Look.")
    return erasure, {}


def shipping_shipment_hold(world):
    return Shipment.objects.get(pk=world.buy().id), {}


def shipping_shipment_release(world):
    order = world.buy()
    holds.hold(order.id, actor="tests", reason="Check the address.")
    return Shipment.objects.get(pk=order.id), {}


def shipping_shipment_deliver(dispatched):
    return Shipment.objects.get(pk=dispatched().id), {}


def shop_delivery_replay():
    return letters(1)[0], {}


shop_delivery_discard = shop_delivery_replay


def shop_delivery_retry(receiver):
    endpoint = WebhookEndpoint.objects.create(url=receiver.url)
    (delivery,) = letters(1, subscriber=endpoint.subscriber_name, status="pending")
    Delivery.objects.update(error="It answered 500.")
    return delivery, {}


def shop_webhookendpoint_retry(receiver):
    shop_delivery_retry(receiver)
    return WebhookEndpoint.objects.get(), {}


def orders_waiver_waive():
    return None, {"item": "shipping"}


def shop_apikey_add():
    return None, {"name": "Till"}


def shop_webhookendpoint_add(receiver):
    return None, {"url": receiver.url}
