"""The dashboard lists what is left to set up, until each is done or waived."""

from django.contrib.auth.models import User

from catalog.models import ShippingMethod, TaxRate
from orders.models import Seller, Waiver
from tests.admin.staff import send
from tests.support.faults import databases_down

WAIVE = "/admin/orders/waiver/do/waive/"


def left(staff):
    page = staff.get("/admin/")
    return {item.name: item.text for item in page.context["to_set_up"] if item.text in page.text}


def serve(*countries):
    method = {"name": "Post", "price": 500, "countries": list(countries)}
    ShippingMethod.objects.update_or_create(code="post", defaults=method)


def test_each_item_goes_when_it_is_done(ann, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    assert left(ann).keys() == {"shipping", "mail", "alerts", "seller"}
    assert "SHOP_EMAIL_URL" in left(ann)["mail"]

    serve("US")
    settings.EMAIL_BACKEND = "shop.mail.smtp.EmailBackend"
    User.objects.update(email="ann@example.com")
    Seller.objects.create(name="Acme", address={"country": "US"})

    assert left(ann) == {}
    assert "Left to set up" not in ann.get("/admin/").text


def test_a_country_lacks_a_rate_only_while_another_has_one(ann):
    serve("US", "DE", "FR")
    assert "tax" not in left(ann)
    TaxRate.objects.create(country="US", region="TX", percent=8)
    assert left(ann)["tax"].endswith("France, Germany.")
    TaxRate.objects.create(country="DE", percent=19)
    TaxRate.objects.create(country="FR", percent=0)

    assert "tax" not in left(ann)


def test_a_waiver_covers_only_the_countries_that_were_shown(ann):
    TaxRate.objects.create(country="DE", percent=19)
    serve("DE", "CH")
    send(ann, WAIVE, item="tax", reason="Exports.")
    assert "tax" not in left(ann)
    serve("DE", "CH", "FR")

    assert left(ann)["tax"].endswith(": France.")


def test_deleting_a_waiver_brings_its_item_back(ann):
    send(ann, WAIVE, item="shipping", reason="We sell downloads.")
    waiver = Waiver.objects.get(actor="staff:ann", reason="We sell downloads.")
    assert "shipping" not in left(ann)
    send(ann, f"/admin/orders/waiver/{waiver.pk}/delete/", post="yes")

    assert "shipping" in left(ann)


def test_a_viewer_sees_the_list_and_cannot_waive(staff):
    viewer = staff("vi", "view_order")

    assert "shipping" in left(viewer)
    assert WAIVE not in viewer.get("/admin/").text
    assert viewer.get(WAIVE).status_code == 403


def test_what_cannot_be_read_is_not_called_missing(ann):
    with databases_down("catalog"):
        assert "shipping" not in left(ann)
