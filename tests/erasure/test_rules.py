"""Who may be erased and when, and what happens to whatever arrives meanwhile."""

import pytest
from django.core import mail

from orders.checkout import requests as checkout
from orders.erasing import requests
from orders.models import Erasure, Order
from promotions import points
from promotions.models import Account, Coupon
from shipping import contract as shipping
from shop.delivery import worker
from shop.events.event import subscriber_named
from tests.console.test_disputes import bank
from tests.support.faults import databases_down
from tests.support.returns import ask_to_return, make_return
from tests.support.traces import traces
from tests.support.world import body

EMAIL = "buyer@example.com"


def unpaid(world, dispatched):
    world.buy(payment_method="")
    return "is not settled"


def half_sent(world, dispatched):
    order = world.buy({"MOUSE": 3})
    shipping.dispatch(order.id, tracking_number="T1", actor="tests", units={"MOUSE": 1})
    return f"Order {order.number} has 2 units awaiting dispatch"


def return_requested(world, dispatched):
    order = dispatched()
    return f"{ask_to_return(order, {'MOUSE': 1})} of order {order.number} is not settled"


def refund_failing(world, dispatched):
    make_return(dispatched(payment_method="pm_refund_fails"), 500)
    return "is owed $5.00"


def disputed(world, dispatched):
    bank(world, dispatched(), "inquiry")
    return "has a dispute open"


@pytest.mark.parametrize("story", [unpaid, half_sent, return_requested, refund_failing, disputed])
def test_unfinished_business_refuses_it_and_nothing_changes(world, dispatched, erase, story):
    dispatched()
    reason = story(world, dispatched)
    world.run()
    before = list(Order.objects.values())

    reply = erase()

    assert (reply.status_code, reply.json()["code"]) == (409, "erasure_refused")
    assert reason in reply.json()["detail"]
    assert (list(Order.objects.values()), Erasure.objects.count()) == (before, 0)


def test_a_dispute_that_has_ended_is_no_obstacle(world, dispatched, erase):
    bank(world, dispatched(), "lost")

    assert erase().status_code == 202
    assert world.findings() == []


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Ada@Example.COM", " aDA@example.com "),
        ("ada@MÜNCHEN.example", "ada@münchen.example"),
        ("ada@münchen.example", "ADA@xn--mnchen-3ya.example"),
        ("ada@straße.example", "ada@Straße.example"),
    ],
)
def test_the_address_matches_in_any_case_and_spelling(dispatched, erase, stored, asked):
    dispatched(email=stored)

    assert erase(asked).json()["orders"] == 1
    assert traces("ada@") == set()


def test_a_similar_address_is_someone_else(world, dispatched, shopper, erase, mail_folder):
    others = ["x.ada@strasse.example", "ada@strasse.example.org", "ada@straße.example"]
    for email in ["ada@strasse.example", *others]:
        dispatched({"CABLE": 1}, email=email)
    neighbour = shopper()
    neighbour.add("MOUSE")
    neighbour.check_out(email=others[0], line1="")

    assert erase("ada@strasse.example").json()["orders"] == 1

    assert list(Order.objects.order_by("pk").values_list("email", flat=True)) == ["", *others]
    assert sum(path.read_text().count("\nTo: ") for path in mail_folder.iterdir()) == 6
    assert neighbour.cart == {"MOUSE": 1}


def test_a_coupon_stays_used_by_address_and_by_customer_id(world, dispatched, shopper, erase):
    Coupon.objects.create(code="ONCE", percent_off=10, max_uses_per_customer=1)
    dispatched(coupon="ONCE", customer="crm-1")
    erase()

    def again(**who):
        return world.buy({"CABLE": 1}, coupon="ONCE", **who).reason_code

    assert again(email=EMAIL.upper(), customer="") == "coupon_refused"
    assert again(email="new@example.com", customer="crm-1") == "coupon_refused"
    assert again(email="new@example.com", customer="crm-2") == ""
    browser = shopper()
    browser.add("CABLE")
    assert "You have already used this coupon" in browser.check_out(email=EMAIL, coupon="ONCE")


def test_a_customer_id_goes_only_with_the_last_address_that_uses_it(world, dispatched, erase):
    dispatched(customer="family-7")
    dispatched(customer="family-7", email="spouse@example.com")
    balance = Account.objects.get(pk="family-7").balance

    erase()
    assert Account.objects.get(pk="family-7").balance == balance
    erase("spouse@example.com")
    assert (traces("family-7"), Account.objects.get().balance) == (set(), balance)


def test_a_buyer_with_points_and_no_order_is_erased_too(erase):
    points.adjust(EMAIL, 5, actor="tests", reason="For joining")

    assert erase().json()["orders"] == 0
    assert traces(EMAIL) == set()


def test_asking_again_gives_the_same_erasure_and_it_cannot_be_cancelled(world, dispatched, erase):
    dispatched()
    first, second = (erase(email, finish=False).json() for email in (EMAIL, EMAIL.upper()))

    assert first["id"] == second["id"]
    assert requests.cancel([Erasure.objects.get().id], actor="tests") == 0


def test_a_late_repeat_under_its_key_does_not_erase_a_newer_order(world, api, dispatched):
    def ask():
        return api.post("/api/erasures/", {"email": EMAIL}, HTTP_IDEMPOTENCY_KEY="1").json()["id"]

    first = ask()
    newer = dispatched()

    assert (ask(), world.fresh(newer).erased_at) == (first, None)


def test_an_order_that_arrives_meanwhile_stays_whole(world, dispatched, erase):
    old = dispatched()
    erase(finish=False)
    new = world.buy()

    assert (world.fresh(old).email, new.email, new.status) == ("", EMAIL, "confirmed")
    assert next(shipping.holdings([new.id])).address["line1"] == "1 Main St"
    assert world.findings() == []


@pytest.mark.parametrize("step", ["erase_orders", "erase_promotions", "erase_request"])
def test_a_return_and_a_dispute_that_arrive_meanwhile_run_and_mail_nobody(
    world, dispatched, erase, step
):
    order = dispatched(customer="crm-1")
    erase(finish=False)
    message = world.run_until(step)

    make_return(world.fresh(order), restock={"CABLE": 1})
    bank(world, order, "open", 100)
    world.execute(message)
    world.advance(5)

    assert Erasure.objects.get().status == "completed"
    assert world.kept(order)[1] > 0
    assert "disput" in world.attention(order)
    assert (traces(EMAIL, "crm-1", "A Buyer"), world.findings()) == (set(), [])


def test_points_that_were_on_their_way_do_not_bring_the_customer_back(world, erase):
    order = world.buy(customer="crm-1")
    shipping.dispatch(order.id, tracking_number="T1", actor="tests")
    with databases_down("promotions"):
        world.run()
        erase(finish=False)
        world.run()
    world.advance(40)

    assert Erasure.objects.get().status == "completed"
    assert (traces("crm-1"), Account.objects.get().balance > 0) == (set(), True)


def test_it_waits_for_mail_that_is_being_written(world, erase):
    order = world.buy()
    shipping.dispatch(order.id, tracking_number="T1", actor="tests")
    while world.queue[0] is not worker.trigger("email"):
        world.step()
    subscriber = subscriber_named("email")
    claimed, _ = worker._claim(subscriber)

    erase(finish=False)
    world.advance(10)
    assert Erasure.objects.get().step == "erase_deliveries"
    mail.send_mail("On its way", "Hello", None, [EMAIL])
    worker._record(subscriber, claimed, {})
    world.advance(5)

    assert (Erasure.objects.get().status, traces(EMAIL)) == ("completed", set())


def test_a_long_outage_calls_an_operator_and_never_turns_it_round(world, dispatched, erase):
    dispatched()
    erase(finish=False)
    with databases_down("shipping"):
        world.advance(900, tick=60)
        assert "Cannot do erase_shipping" in world.attention(Erasure.objects.get())
    world.advance(400, tick=100)

    assert (Erasure.objects.get().phase, traces(EMAIL, "1 Main St")) == ("done", set())


def test_a_flag_stays_readable_without_the_buyer(world, dispatched, erase):
    order = dispatched()
    checkout.flag([order.id], cause="tests", message=f"Ask {EMAIL} about the box.")
    erase()

    assert world.attention(order) == "Ask [erased] about the box."


def test_a_late_repeat_of_an_erased_order_is_not_charged_again(world, api, erase):
    def send():
        return api.post("/api/orders/", body(), HTTP_IDEMPOTENCY_KEY="cart-81")

    id = send().json()["id"]
    world.run()
    shipping.dispatch(Order.objects.get(id=id).id, tracking_number="T1", actor="tests")
    erase()

    assert (send().json()["code"], Order.objects.count()) == ("idempotency_key_reused", 1)
