"""Buyers and the warehouse. Each remembers what it did, for the oracle to check."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID, uuid4

from catalog.models import Product, TaxRate
from inventory import contract as inventory
from inventory.levels import adjust
from orders import cancelling
from orders.api.input import EXAMPLE
from orders.models import Order
from orders.placing import Purchase, place
from orders.pricing import Item
from payments import contract as payments
from payments.gateway import GatewayError, State
from payments.gateway_events import announce_update
from payments.sandbox import ledger
from promotions import points
from promotions.models import Coupon
from shipping import contract as shipping
from shipping.models import Shipment
from shop.db import bulk
from shop.db.connections import OUTAGES
from shop.errors import Rejected
from shop.values.addresses import Address
from tests.books.trading import add_seller
from tests.simulation.bank import Bank
from tests.simulation.erasing import Erasing
from tests.simulation.returning import Asked, Returning
from tests.simulation.staff import Staff
from tests.simulation.warehouse import Packing
from tests.support.faults import Killed

PRICES = {"PEN": 199, "BOOK": 1250, "RARE": 9999, "TICKET": 2500, "SONG": 99, "POSTER": 700}
DO_NOT_SHIP = {"TICKET", "SONG"}
UNTRACKED, SWITCHED = "SONG", "POSTER"  # never counted, and counted now and then
CUSTOMERS = [f"C{n}" for n in range(6)]
METHODS = ["pm_ok", "pm_declined", "pm_lost_reply", "pm_refund_fails", "pm_3ds", ""]
HOME = Address(**EXAMPLE["address"])
UNDELIVERABLE = Address(**EXAMPLE["address"] | {"line1": "REFUSE"})


@dataclass
class Story:
    """One purchase, as the people outside the shop know it."""

    key: str
    purchase: Purchase
    order: Order | None = None  # as it was when accepted
    ids: set[UUID] = field(default_factory=set)  # every id that a reply gave
    asked_to_cancel: bool = False
    told_cancelling: bool = False
    returns: list[Asked] = field(default_factory=list)
    paid_by_hand: int = 0
    paid_anyway: int = 0  # of that, after a colleague had handed the refund back
    released: bool = False
    erased: bool = False
    labels_wanted: int = 0
    addressed: dict = field(default_factory=dict)  # what was written on each parcel, by its number
    moved_to: dict | None = None  # the correction that was accepted

    @property
    def returned(self):
        """At most: a return can still be refused after its maker was told."""
        return sum(each.amount for each in self.returns)

    @property
    def ships(self):
        return any(item.sku not in DO_NOT_SHIP for item in self.purchase.items)


@dataclass(frozen=True)
class Habits:
    """The share of orders that are cancelled or sent out, and how they are paid."""

    cancelling: float = 0
    shipping: float = 0
    methods: tuple[int, ...] = (1, 0, 0, 0, 0, 0)  # a weight for each of METHODS
    disputing: float = 0
    repeating: float = 0  # the share of their confirmations that staff send again
    reducing: float = 0  # the share of orders that lose units before they leave
    splitting: float = 0  # the share of those sent out that go in parts, or with labels
    leaving: float = 0  # buyers who come once and ask to be erased, as a share of the rest

    @classmethod
    def draw(cls, dice):
        methods = (60, *(dice.choice([0, 2, 5, 20]) for _ in METHODS[1:]))
        cancelling, shipping = dice.choice([0.05, 0.15, 0.5]), dice.choice([0.1, 0.2, 0.5])
        disputing, repeating = dice.choice([0, 0.05, 0.3]), dice.random()
        reducing, splitting = dice.choice([0, 0.1, 0.3]), dice.choice([0, 0.3, 0.8])
        return cls(cancelling, shipping, methods, disputing, repeating, reducing, splitting, 0.1)


class People(Bank, Erasing, Packing, Returning, Staff):
    switched = SWITCHED

    def __init__(self, scheduler, seed):
        self.scheduler, self.dice = scheduler, random.Random(f"people {seed}")
        self.habits = Habits.draw(self.dice)
        self.stories, self.by_id = [], {}
        self.supplied, self.granted, self.coupons = Counter(), Counter(), {}
        self.surprised = set()  # orders whose money the bank has moved, which the shop hears later
        self.in_hand = Counter()  # operators at work, by order

    def open_shop(self, orders):
        """Everything is scarce enough to run out."""
        Product.objects.bulk_create(
            Product(sku=s, name=s, price=p, ships=s not in DO_NOT_SHIP) for s, p in PRICES.items()
        )
        Product.objects.filter(sku="BOOK").update(tax_class="reduced")
        Product.objects.filter(sku="TICKET").update(tax_class="exempt")
        TaxRate.objects.create(country="US", percent=19, included=True, classes={"reduced": "7"})
        add_seller()
        self.supplied.update(PEN=3 * orders + 5, BOOK=orders + 5, RARE=orders // 12 + 1)
        self.supplied.update(TICKET=orders // 4 + 1, SONG=1, POSTER=orders // 8 + 1)
        inventory.set_on_hand(self.supplied, actor="warehouse")
        inventory.set_tracked({UNTRACKED: False}, actor="warehouse")
        self.coupons = {"TENTH": orders // 10 + 1, "FREE": 2}
        Coupon.objects.create(code="TENTH", percent_off=10, max_uses=self.coupons["TENTH"])
        Coupon.objects.create(code="FREE", percent_off=100, max_uses=self.coupons["FREE"])
        for customer in CUSTOMERS:
            self.granted[customer] = 100 + orders
            points.adjust(customer, self.granted[customer], actor="owner", reason="Welcome")

    def persist(self, action):
        """Try until there is an answer, as a client with an idempotency key does."""
        while True:
            with suppress(Killed, GatewayError, *OUTAGES):
                return action()
            self.scheduler.sleep(self.dice.uniform(1, 15))

    def chance(self, share):
        return self.dice.random() < share

    def linger(self, *scales):
        self.scheduler.sleep(self.dice.uniform(0, self.dice.choice(scales)))

    # Buyers

    def story(self, **fields):
        customer = fields.setdefault("customer", CUSTOMERS[0])
        purchase = Purchase(email=f"{customer}@example.com", **fields)
        self.stories.append(Story(f"key-{len(self.stories)}", purchase))
        return self.stories[-1]

    def any_story(self):
        dice = self.dice
        skus = dice.choices(list(PRICES), [5, 4, 1, 1.5, 1.5, 1.5], k=dice.choice([1, 1, 2, 3]))
        return self.story(
            items=tuple(Item(sku, dice.randint(1, 2)) for sku in skus),
            customer=dice.choice(CUSTOMERS),
            address=UNDELIVERABLE if self.chance(0.07) else HOME,
            payment_method=dice.choices(METHODS, self.habits.methods)[0],
            coupon=dice.choices(["", "TENTH", "FREE"], [80, 16, 4])[0],
            points=dice.randint(1, 120) if self.chance(0.2) else 0,
        )

    def shop(self):
        story = self.any_story()
        if self.chance(0.05):
            self.scheduler.spawn("buyer clicks twice", partial(self.place, story))
        self.place(story)
        if story.purchase.payment_method in ("", "pm_3ds", "pm_declined") and self.chance(0.7):
            self.scheduler.spawn("buyer pays", partial(self.pay_late, story))
        if self.chance(self.habits.cancelling):
            self.scheduler.spawn("buyer cancels", partial(self.cancel_sometime, story))
        if self.chance(self.habits.shipping):
            self.scheduler.spawn("warehouse", partial(self.fulfil, story))
        if self.habits.reducing and self.chance(self.habits.reducing):
            self.scheduler.spawn("support", partial(self.think_again, story))
        if self.chance(self.habits.disputing):
            self.scheduler.spawn("bank disputes", partial(self.dispute, story))

    def place(self, story):
        story.order, _ = self.persist(partial(place, story.purchase, caller="shop", key=story.key))
        story.ids.add(story.order.id)
        self.by_id[story.order.id] = story

    def pay_late(self, story):
        """On the provider's page, which knows nothing of our deadline. Its event may never come."""
        self.linger(10, 60, 120)
        payment = self.persist(partial(payments.statement, story.order.id))
        if payment and payment.reference:
            self.linger(1, 30)
            ledger.move(payment.reference, [State.NEEDS_BUYER, State.DECLINED], State.PAID)
            for _ in range(self.dice.choice([0, 1, 1, 2])):
                announce_update([story.order.id])

    def cancel_sometime(self, story):
        self.linger(2, 6, 20, 60)
        self.cancel(story)

    def cancel(self, story):
        story.asked_to_cancel = True
        with suppress(Rejected):
            self.persist(lambda: cancelling.cancel(_fresh(story), actor="buyer"))
            story.told_cancelling = True

    # The warehouse

    def restock(self):
        sku, change, key = self.dice.choice(list(PRICES)), self.dice.randint(-4, 8), str(uuid4())
        with suppress(Rejected):
            confirmation = partial(adjust, sku, change, actor="warehouse", reason="Count", key=key)
            self.persist(confirmation)
            self.supplied[sku] += change
            self.send_again(confirmation)

    def switch_tracking(self):
        self.persist(partial(inventory.set_tracked, {SWITCHED: self.chance(0.5)}, actor="owner"))

    def fulfil(self, story):
        self.linger(15, 40, 90)
        if story.ships and not self.persist(lambda: bulk.fetch(Shipment, [story.order.id])):
            return
        if self.chance(self.habits.cancelling):
            self.scheduler.spawn("buyer cancels", partial(self.cancel, story))
            self.linger(0.1, 3)
        if in_parts := self.habits.splitting and self.chance(self.habits.splitting):
            self.pack_in_parts(story)
        if not in_parts or self.chance(0.3):
            self.dispatch(story)
        if self.chance(0.2):
            with suppress(Rejected):
                shipping.deliver(story.order.id)
        for _ in range(self.dice.choice([0, 1, 2, 3])):
            self.linger(20, 60)
            self.return_something(story)

    def dispatch(self, story):
        """Whatever state the order is in: it is for the shop to say no."""
        send = partial(shipping.dispatch, story.order.id, tracking_number="T1", actor="warehouse")
        with suppress(Rejected):
            self.persist(send)


def _fresh(story):
    return bulk.fetch(Order, [story.order.pk])[0]
