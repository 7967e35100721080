"""What every release stores. `release` has the calls that differ from one to the next."""

from io import BytesIO
from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image
from stage import cookies

from catalog.models import TaxRate
from orders.checkout import STEPS
from orders.models import Order
from payments.sandbox.models import SandboxPayment
from shop.models import Delivery
from tests.support.shoppers import Shopper

REFUSED = {"address": {"line1": "REFUSE"}}
STUCK = {"payment_method": "pm_refund_fails"}


def photo():
    exif, content = Image.Exif(), BytesIO()
    exif[ExifTags.Base.Make] = "SECRET phone"
    Image.new("RGB", (90, 60), "blue").save(content, "JPEG", exif=exif)
    return content.getvalue()


def open_the_shop(stage, release):
    TaxRate.objects.create(country="US", region="TX", percent="8.25")
    method = {"name": "Parcel post", "price": "4.00", "countries": ["US"]}
    stage.send("PUT", "shipping-methods/post/", method)
    stage.send("PUT", "coupons/TEN/", {"percent_off": 10})
    stage.send("PUT", "coupons/ONCE/", {"amount_off": "5.00", "max_uses": 1})
    lamp = {"name": "Desk lamp", "price": "9.00", "description": "A <b> lamp"}
    stage.send("PUT", "products/LAMP/", lamp)
    stage.send("POST", "stock/LAMP/adjustments/", {"change": 7, "reason": "Found"}, key="found")
    release.add_photo("LAMP", "lamp.jpg", photo())
    file = SimpleUploadedFile("spring.csv", b"sku,name,price\nVASE,Vase,4.50\n")
    sent = stage.staff.post("/admin/catalog/upload/", {"kind": "products", "file": file})
    stage.notes["upload"] = sent.url


def settle_orders(stage):
    stage.buy("confirmed", coupon="ONCE")
    stage.buy("coupon-refused", "cancelled", coupon="ONCE")
    stage.buy("points-refused", "cancelled", points=101)
    stage.buy("sold-out", "cancelled", quantity=11)
    stage.buy("declined", "cancelled", payment_method="pm_declined")
    stage.buy("expired", "cancelled", payment_method=None)
    stage.buy("refused", "cancelled", **REFUSED)
    stage.cancel(stage.buy("called-off", "cancelled"))
    stage.ship("dispatched")
    stage.send("POST", f"shipments/{stage.ship('delivered').id}/deliver/")


def fail_refunds(stage, release):
    """Half an hour passes here."""
    by_hand = ("failing", "taken-over", "paid-by-hand")
    for name in (*by_hand, "handed-back", "mended"):
        order = stage.buy(name, "cancelled", **REFUSED, **STUCK)
        stage.expect(name, by_hand=order.total * (name in by_hand))
    for name in ("return-failing", "return-taken-over"):
        release.take_back(stage.ship(name, **STUCK), 2000, units=1)
        stage.expect(name, stock=[9, 0])
    stage.expect("return-failing", refunded=2000)
    stage.expect("return-taken-over", refunded=2000, by_hand=2000)
    stage.world.advance(2100, tick=150)
    for name in ("taken-over", "paid-by-hand", "handed-back", "return-taken-over"):
        release.take_over(stage.order(name), paid=name == "paid-by-hand")
    stage.world.run()
    mended = [stage.order(name).id for name in ("handed-back", "mended", "return-failing")]
    SandboxPayment.objects.filter(order_id__in=mended).update(method="pm_ok")


def return_goods(stage, release):
    order = stage.ship("returned")
    release.take_back(order, 2000, units=1)
    stage.world.run()
    release.take_back(order, 300, units=0)
    stage.world.advance(30, tick=10)
    stage.expect("returned", stock=[9, 0], refunded=2300)


def move_money_outside(stage, release):
    """What the bank decides, the test says afterwards."""
    release.dispute(stage.buy("dispute-open"))
    release.dispute(stage.ship("dispute-won"))
    release.dispute(stage.ship("dispute-lost"))
    stage.expect("dispute-lost", points=95)
    release.refund_outside(stage.buy("refunded-outside"), uuid4(), 1000)
    stage.expect("refunded-outside", refunded=1000)
    stage.world.run()


def go_shopping(stage):
    visitors = {name: Shopper() for name in ("browsing", "paying", "bought")}
    for name, visitor in visitors.items():
        stage.sell(name)
        visitor.add(name, 2)
    for name in ("paying", "bought"):
        form = visitors[name].review(email=f"{name}@example.com")
        visitors[name].send("/checkout/")
        id = str(Order.objects.get(email=f"{name}@example.com").id)
        stage.expect(name, id=id, status="confirmed", stock=[8, 2], form=form.fields)
    visitors["bought"].choose("pay")
    stage.world.run()
    stage.notes["cookies"] |= {name: cookies(each.client) for name, each in visitors.items()}
    stage.buy("unpaid", payment_method=None)
    stage.buy("authenticating", payment_method="pm_3ds")


def add_a_webhook_that_fails(stage):
    stage.receiver.answer_with(500)
    endpoint = stage.send("POST", "webhooks/", {"url": stage.receiver.url})
    stage.notes["webhook_secret"] = endpoint["secret"]
    stage.buy("unheard-of")
    failed = Delivery.objects.filter(subscriber__startswith="webhook:", type="order.confirmed")
    assert failed.update(status="dead") == 1


def stop_at_every_step(stage):
    """Before each step and each undo, and after each has worked but before that is recorded."""
    stage.buy("reply-lost", payment_method="pm_lost_reply")
    for step in STEPS:
        stage.place(f"before-{step.name}")
        stage.stop_before(step.name)
        if not step.undo:
            continue
        stage.place(name := f"during-{step.name}")
        stage.stop_before(step.name)
        step.do([step.command(stage.order(name))])
        stage.place(f"before-undo-{step.name}", "cancelled", **REFUSED)
        stage.stop_before(step.name, undoing=True)
        order = stage.place(f"during-undo-{step.name}", "cancelled", **REFUSED)
        stage.stop_before(step.name, undoing=True)
        step.undo([getattr(step, "undo_command", lambda order: order.id)(order)])


def prepare_late_requests(stage):
    for when in ("relayed", "unrelayed"):
        stage.buy(f"cancelling-{when}", "cancelled")
        stage.buy(f"dispatching-{when}")
        stage.ship(f"returning-{when}")


def leave_events_waiting(stage, release):
    """Once as deliveries, and once in their outboxes."""
    for when in ("relayed", "unrelayed"):
        stage.place(f"confirming-{when}")
        stage.stop_before("its events")
        stage.dispatch(stage.order(f"dispatching-{when}"))
        release.take_back(stage.order(f"returning-{when}"), 2000, units=1)
        stage.expect(f"returning-{when}", stock=[9, 0], refunded=2000)
        stage.cancel(stage.order(f"cancelling-{when}"))
        if when == "relayed":
            for context in ("orders", "inventory", "payments", "shipping"):
                release.relay(context)
            stage.world.queue.clear()
    stage.place("just-placed")


def play(stage, release):
    open_the_shop(stage, release)
    settle_orders(stage)
    fail_refunds(stage, release)
    return_goods(stage, release)
    move_money_outside(stage, release)
    go_shopping(stage)
    prepare_late_requests(stage)
    add_a_webhook_that_fails(stage)
    release.leave_its_own_work(stage)
    stop_at_every_step(stage)
    leave_events_waiting(stage, release)
