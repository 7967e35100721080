"""The export and the erasure, from the API, the admin and the command line."""

import json
import os
from io import StringIO

import pytest
from django.core import mail
from django.core.management import CommandError, call_command
from django.utils import timezone

from orders.api.invoices import SellerDetail
from orders.models import Erasure
from shop.tasks import prune_mail_files
from tests.admin.staff import errors, send
from tests.support.faults import statements
from tests.support.returns import make_return

EMAIL = "buyer@example.com"
LOOK_UP, ERASE = "/admin/orders/erasure/buyer/", "/admin/orders/erasure/do/erase/"


def command(*args):
    call_command(*args, stdout=(out := StringIO()))
    return out.getvalue()


def test_the_export_is_the_same_by_every_way_and_holds_only_that_buyer(
    world, dispatched, api, ann, shopper
):
    api.put("/api/seller/", SellerDetail.example)
    order = dispatched()
    dispatched(email="other@example.com", customer="crm-2")
    browser = shopper()
    browser.add("LAMP")
    browser.check_out(email=EMAIL, line1="")

    exported = json.loads(command("export_customer", "BUYER@example.com"))

    assert api.post("/api/customer-exports/", {"email": "BUYER@example.com"}).json() == exported
    assert ann.get(LOOK_UP, {"email": "BUYER@example.com", "download": ""}).json() == exported
    (theirs,) = exported["orders"]
    assert api.get(f"/api/orders/{order.id}/").json().items() <= theirs.items()
    assert [(each["kind"], each["amount"]) for each in theirs["money"]] == [
        ("payment", theirs["total"])
    ]
    assert theirs["invoices"][0]["bill_to"]["name"] == "A Buyer"
    assert [each["customer"] for each in exported["loyalty_accounts"]] == ["C001"]
    assert [each["items"] for each in exported["carts"]] == [{"LAMP": 1}]


def test_the_command_says_why_it_cannot_start(world, dispatched):
    dispatched(email="done@example.com")
    order = world.buy()

    with pytest.raises(CommandError, match=f"Order {order.number} has 1 unit awaiting dispatch"):
        command("erase_customer", EMAIL)
    for name in ("erase_customer", "export_customer"):
        with pytest.raises(CommandError, match="is not an e-mail address"):
            command(name, "")
    assert "It covers 1 order." in command("erase_customer", "done@example.com")


@pytest.mark.parametrize("scope", ["read", "order"])
@pytest.mark.parametrize("url", ["/api/erasures/", "/api/customer-exports/"])
def test_only_a_manage_key_exports_or_erases(api_client, scope, url):
    assert api_client(scope).post(url, {"email": EMAIL}).status_code == 403


def test_exporting_and_erasing_are_separate_permissions(staff):
    exporter, eraser = staff("ex", "export_customer"), staff("er", "erase_customer")
    download = {"email": EMAIL, "download": ""}

    assert [who.get(LOOK_UP, download).status_code for who in (exporter, eraser)] == [200, 403]
    assert [who.get(ERASE).status_code for who in (exporter, eraser)] == [403, 200]
    assert staff("viewer", "view_erasure", "view_order").get(LOOK_UP).status_code == 403


def test_the_admin_shows_what_is_in_the_way_and_checks_again(world, dispatched, ann):
    dispatched()
    assert "Erase this buyer" in ann.get(LOOK_UP, {"email": EMAIL}).text
    world.buy()

    page = ann.get(LOOK_UP, {"email": EMAIL}).text
    assert "awaiting dispatch" in page
    assert "Erase this buyer" not in page
    assert "awaiting dispatch" in str(errors(send(ann, ERASE, email=EMAIL, understood="on")))
    assert "understood" in errors(send(ann, ERASE, email="other@example.com"))
    assert not Erasure.objects.exists()


def test_mail_files_are_pruned_and_nothing_else_in_their_folder(world, mail_folder):
    mail.send_mail("Hello", "Hello", None, [EMAIL])
    (mail_folder / "server.log").touch()
    for path in mail_folder.iterdir():
        os.utime(path, (timezone.now().timestamp(),) * 2)

    world.clock.shift(29 * 86_400)
    prune_mail_files()
    assert len(list(mail_folder.iterdir())) == 2
    world.clock.shift(2 * 86_400)
    prune_mail_files()
    assert [path.name for path in mail_folder.iterdir()] == ["server.log"]


def test_the_export_takes_as_many_statements_for_three_orders_as_for_one(world, dispatched, api):
    def counted():
        with statements() as seen:
            command("export_customer", EMAIL)
        return len(seen)

    api.put("/api/seller/", SellerDetail.example)
    make_return(dispatched(), 100)
    for_one = counted()
    world.add_product("MOUSE", price=65000, stock=50)
    make_return(dispatched(), 100), dispatched()

    assert counted() == for_one
