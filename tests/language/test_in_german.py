"""With SHOP_LANGUAGE=de, buyers read German, and staff and programs still read English."""

import os
import re
import subprocess
import sys

import pytest
from django.core import mail
from django.utils.translation.trans_real import DjangoTranslation

from catalog.models import Product, ShippingMethod, TaxRate
from orders import cancelling
from orders.models import Invoice, Order, Page
from orders.returns import deciding
from payments.gateway import GatewayRefusal
from promotions.models import Coupon
from shop import language
from shop.values import addresses
from storefront.forms import LineForm
from tests.admin import staff
from tests.books import trading
from tests.language.catalogue import ROOT
from tests.language.test_catalogues import Words
from tests.shipping.warehouse import correct, dispatch
from tests.support.faults import databases_down
from tests.support.returns import ask_to_return, make_return
from tests.support.world import body

pytestmark = pytest.mark.embedded

# Whatever the shop or the buyer wrote is not in Latin letters, so any that are left are ours.
BUYER = {
    **{"email": "1@23.45.de", "name": "Ада", "line1": "Улица 1", "city": "Город"},
    **{"country": "DE", "region": "", "postal_code": "10115"},
}


@pytest.fixture(autouse=True)
def german(world, settings):
    settings.SHOP_LANGUAGE, settings.SHOP_CURRENCY, settings.SHOP_NAME = "de", "EUR", "Лавка"
    Product.objects.all().update(active=False)
    world.add_product("1", name="Чайник", price=123_450, stock=9)
    world.add_product("2", name="Чашка", price=500, stock=3)
    ShippingMethod.objects.create(code="1", name="Почта", price=490, countries=["DE", "AT"])
    TaxRate.objects.create(country="DE", percent="5.5", included=True)
    trading.add_seller()
    Page.objects.create(slug="1", kind=Page.Kind.TERMS, title="Условия", body="Текст")


def test_money_dates_rates_and_countries_are_written_the_german_way(world, buyer):
    buyer.add("1")
    checkout = buyer.review(**BUYER)
    buyer.send("/checkout/")
    page = buyer.choose("pay")
    invoice = buyer.open(Invoice.objects.get().path)
    today = Order.objects.get().created_at

    assert '<html lang="de">' in page.html
    assert "Deutschland Österreich" in checkout
    assert "Bestellung bestätigt" in page
    assert "Gesamt 1.239,40 €" in page
    assert re.search(rf" {today.day}\. \w+ {today.year} ", page.text)
    assert "10115 Город Deutschland" in page
    assert "Rechnung" in invoice
    assert "5,5 %" in invoice
    assert mail.outbox[0].subject.endswith("ist bestätigt")
    assert "1.239,40\xa0€" in mail.outbox[0].body


def test_staff_and_programs_read_english_except_on_the_buyers_invoice(api, buyer):
    buyer.buy("1", **BUYER)
    order, client = Order.objects.get(), staff.login(superuser=True)

    page = client.get(f"/admin/orders/order/{order.pk}/change/", headers={"Accept-Language": "de"})
    invoice = client.get(f"/admin/orders/invoice/{Invoice.objects.get().pk}/change/")
    refusal = api.post("/api/quotes/", body({"1": 1}, coupon="NONE"))

    assert all(words in page.content.decode() for words in ("Log out", "€1,239.40", "Germany"))
    assert "Rechnung" in invoice.content.decode()
    assert "There is no such coupon." in refusal.content.decode()


def test_a_packing_slip_is_for_the_buyer_and_the_page_around_it_for_staff(api, buyer, pseudo):
    buyer.add("2")
    buyer.buy("1", **BUYER)
    order, client = Order.objects.get(), staff.login(superuser=True)
    dispatch(api, order, "7", **{"1": 1})

    for parcel in ("", "1/"):
        page = client.get(f"/admin/shipping/shipment/{order.id}/slip/{parcel}").text
        around, slip = (" ".join(Words(part).found) for part in page.split("<article>"))
        assert "Back to the queue" in around
        assert "Почта" in slip
        assert untranslated([slip]) == {}


def test_a_region_is_called_optional_where_an_address_needs_none(buyer):
    ShippingMethod.objects.update(countries=["DE", "US"])
    buyer.add("1")

    assert "Region (optional)" in buyer.review(**BUYER)
    assert "Region (optional)" not in buyer.review(**BUYER | {"country": "US"})


@pytest.mark.parametrize(
    ("code", "typed", "read"),
    [("de", "1.000", 1000), ("de", "2,0", 2), ("de", "1,5", None), ("en", "1,000", 1000)],
)
def test_a_typed_number_is_read_as_the_language_writes_it(settings, code, typed, read):
    settings.SHOP_LANGUAGE = code
    with language.of_buyers():
        form = LineForm({"sku": "1", "quantity": typed})
        form.full_clean()

    assert form.cleaned_data.get("quantity") == read


@pytest.mark.parametrize(
    ("stored", "told"),
    [
        ("Your card has insufficient funds.", "Ihre Karte ist nicht ausreichend gedeckt."),
        ("Something that no gateway has said before.", "Die Zahlung wurde abgelehnt."),
    ],
)
def test_a_refusal_is_stored_in_english_and_told_in_german(world, gateway, buyer, stored, told):
    def refuse():
        raise GatewayRefusal(stored)

    gateway.before["open"] = refuse
    buyer.add("1")

    assert told in buyer.check_out(**BUYER)
    assert Order.objects.get().reason == stored


@pytest.mark.parametrize(("given", "said"), [("de_CH", "de-ch"), ("fr", "must be de or en")])
def test_only_a_language_that_has_a_catalogue_can_be_set(given, said):
    code = "from shop.settings.storefront import SHOP_LANGUAGE; print(SHOP_LANGUAGE)"
    environment = os.environ | {"SHOP_LANGUAGE": given}

    ran = subprocess.run(
        [sys.executable, "-c", code], env=environment, cwd=ROOT, capture_output=True, text=True
    )

    assert said in ran.stdout + ran.stderr


@pytest.fixture
def pseudo(monkeypatch):
    """Whatever comes out of the German catalogues has no Latin letter left."""

    def disguised(real):
        def translate(self, message, *plural):
            text = real(self, message, *plural)
            known = (
                self.language() == "de" and ((message, 0) if plural else message) in self._catalog
            )
            blot = re.compile(r"(%(?:\(\w+\))?[sdr]|&\w+;)|[A-Za-z]")
            return blot.sub(lambda found: found[1] or "ж", text) if known else text

        return translate

    for name in ("gettext", "ngettext"):
        monkeypatch.setattr(DjangoTranslation, name, disguised(getattr(DjangoTranslation, name)))


def browse(buyer):
    yield from map(buyer.open, ["/", "/products/1/", "/cart/", "/orders/", "/nowhere/"])
    yield from map(buyer.open, ["/pages/1/", "/terms/1/"])
    yield from (buyer.open("/", q=words) for words in ("Чайник", "ъъъ", "\x00"))
    yield buyer.send("/cart/add/", csrfmiddlewaretoken="")
    yield from (buyer.add("1", quantity) for quantity in ("ъ", -1, 999, 3))
    with databases_down("catalog"):
        yield buyer.open("/")


def check_out(world, buyer):
    Coupon.objects.create(code="10", amount_off=1000)
    Coupon.objects.create(code="11", amount_off=1000, minimum_order=10**7)
    Coupon.objects.create(code="12", amount_off=1000, max_uses=0)
    yield buyer.open("/checkout/")
    yield buyer.send("/checkout/", billing="on")
    yield from (buyer.review(**BUYER, coupon=code) for code in ("9", "11", "12", "10"))
    yield buyer.send("/checkout/", postal_code="ъ", email="ъ", name="ъ" * 300)
    yield buyer.send("/checkout/", **BUYER, billing="", total="1")
    yield (gateway := buyer.send("/checkout/"))
    yield buyer.open(Order.objects.get().page_url)
    yield buyer.choose("decline", gateway)
    buyer.add("2", 3)
    buyer.review(**BUYER)
    rival = world.buy({"2": 2}, address=Order.objects.get().address)
    yield buyer.send("/checkout/")
    yield buyer.open("/cart/")
    cancelling.cancel(rival, actor="buyer")
    world.run()
    yield buyer.open(rival.page_url)
    buyer.check_out(**BUYER)
    yield buyer.choose("pay")


def receive(world, api, gateway, buyer):
    order = Order.objects.latest("number")
    for act in [
        lambda: correct(api, order, line1="Улица 2"),
        lambda: dispatch(api, order, "1", **{"1": 3}),
        lambda: make_return(world.fresh(order), unsent={"2": 1}),
        lambda: dispatch(api, order, "2"),
        lambda: ask_to_return(world.fresh(order), {"1": 1}, reason="Мал", key="1"),
        lambda: deciding.reject(order.returns.latest("number"), actor="ann", reason="Нет"),
        lambda: make_return(world.fresh(order), restock={"1": 1}),
    ]:
        assert getattr(act(), "status_code", 200) < 300
        world.run()
        yield (page := buyer.open(order.page_url))
    yield from (buyer.send(f"{page.path}return/", page, quantity_0=n) for n in ("", "ъ", "99"))
    yield buyer.send(f"{page.path}cancel/", page)
    stuck = world.buy({"1": 1}, address=order.address)
    gateway.down = True
    cancelling.cancel(stuck, actor="buyer")
    world.advance(1000)
    yield from map(buyer.open, [stuck.page_url, "/orders/"])
    yield from (buyer.open(invoice.path) for invoice in Invoice.objects.all())


def test_no_page_or_letter_has_a_word_that_is_not_translated(world, api, gateway, buyer, pseudo):
    pages = [*browse(buyer), *check_out(world, buyer), *receive(world, api, gateway, buyer)]
    texts = [" ".join(Words(page.html).found) for page in pages]
    for letter in mail.outbox:
        texts += [letter.subject, letter.body, " ".join(Words(letter.alternatives[0][0]).found)]

    assert untranslated(texts) == {}
    assert len({letter.subject.strip("0123456789 ") for letter in mail.outbox}) >= 10


def test_that_check_finds_a_word_that_was_left_unmarked(buyer, pseudo, monkeypatch):
    monkeypatch.setattr("storefront.progress._", str)

    assert "Placed" in untranslated([buyer.buy("1", **BUYER).text])


def untranslated(texts):
    """Each word in Latin letters that is no name or code, with its surroundings."""
    with language.of_buyers():
        names = [*addresses.country_names().values(), *addresses.region_names("DE")]
    given = [*names, "Example GmbH Hauptstraße Berlin DE EUR x", *Invoice.PREFIXES.values()]
    excused = set(re.findall("[A-Za-z]+", " ".join(given)))
    return {
        word: text[max(0, text.find(word) - 30) :][:90]
        for text in texts
        for word in re.findall("[A-Za-z]+", re.sub(r"http://\S+|\S+@\S+", "", text))
        if word not in excused
    }
