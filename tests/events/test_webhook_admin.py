from django.test import Client

from shop.models import Delivery, WebhookEndpoint
from tests.admin.staff import letters, login, send

ADMIN = "/admin/shop/webhookendpoint/"


def test_staff_add_disable_and_delete_an_endpoint_in_the_admin(world, staff, receiver):
    browser = Client()
    may = [f"{verb}_webhookendpoint" for verb in ("view", "add", "change", "delete")]
    browser.force_login(staff("ann", *may), "django.contrib.auth.backends.ModelBackend")
    form = {"url": receiver.url, "types": ["order.confirmed"]}
    added = browser.post(f"{ADMIN}add/", form | {"enabled": "on"}, follow=True)
    endpoint = WebhookEndpoint.objects.get()
    assert endpoint.secret in added.text

    receiver.answer_with(500)
    world.buy()
    page = browser.get(f"{ADMIN}{endpoint.id}/change/").text
    assert "The endpoint answered 500." in page
    assert endpoint.secret not in page + browser.get(ADMIN).text

    browser.post(f"{ADMIN}{endpoint.id}/change/", form)
    assert Delivery.objects.get(subscriber=endpoint.subscriber_name).status == "discarded"
    browser.post(f"{ADMIN}{endpoint.id}/delete/", {"post": "yes"})
    assert not WebhookEndpoint.objects.exists()


def test_a_dead_letter_is_kept_until_its_endpoint_is_enabled_again(world, receiver):
    endpoint = WebhookEndpoint.objects.create(url=receiver.url, enabled=False)
    (letter,) = letters(1, subscriber=endpoint.subscriber_name)
    olga, replay = login("Operators"), f"/admin/shop/delivery/{letter.pk}/do/replay/"

    refusal = send(olga, replay, reason="It is back.")
    world.advance(5)
    assert Delivery.objects.get().status == "dead"
    assert "is disabled" in refusal.text

    WebhookEndpoint.objects.update(enabled=True)
    send(olga, replay, reason="It is back.")
    world.advance(5)
    assert Delivery.objects.get().status == "delivered"


def test_staff_who_may_only_view_see_no_secret(world, staff, receiver):
    endpoint, browser = WebhookEndpoint.objects.create(url=receiver.url), Client()
    browser.force_login(
        staff("bob", "view_webhookendpoint"), "django.contrib.auth.backends.ModelBackend"
    )
    page = browser.get(f"{ADMIN}{endpoint.id}/change/").text

    assert (receiver.url in page, endpoint.secret in page) == (True, False)
