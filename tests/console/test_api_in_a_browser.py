"""The browsable API and the reference, as a logged-in developer tries them in Chromium."""

import pytest

from orders.api.input import EXAMPLE
from orders.models import Order

pytestmark = pytest.mark.embedded

BODY, POST = "[name=_content]", "button:text-is('POST')"


def written(tab):
    """A script writes the reply over the page, and then the reply's own scripts must load."""
    tab.wait_for_function("document.readyState === 'complete'")


def post(tab, body, status):
    tab.locator(BODY).fill(body)
    tab.locator(POST).click()
    tab.get_by_text(f"HTTP {status}").wait_for()
    written(tab)


@pytest.mark.parametrize("body", ['{"items": [ {"sku": "</textarea>É"} ]}', '{"items": [,'])
def test_a_refused_body_stays_as_it_was_typed(tab, body):
    tab.goto("/api/orders/")
    example = tab.locator(BODY).input_value()
    post(tab, body, 400)
    assert tab.locator(BODY).input_value() == body

    post(tab, example, 201)
    tab.locator(".alert-success a").click()
    tab.wait_for_url(f"**/api/orders/{Order.objects.get().id}/")


def test_a_double_click_places_one_order_and_a_later_click_another(tab):
    tab.goto("/api/orders/")
    tab.locator(POST).dblclick()
    tab.locator(".alert-success").wait_for()
    written(tab)
    assert Order.objects.count() == 1

    with tab.expect_response(lambda reply: reply.status == 201):
        tab.locator(POST).click()
    assert Order.objects.count() == 2


def test_a_click_after_a_lost_reply_would_find_the_same_order(tab):
    tab.goto("/api/orders/")
    with tab.expect_request(lambda request: request.method == "POST") as sent:
        tab.locator(POST).click()
    tab.locator(".alert-success").wait_for()
    again = tab.request.post(sent.value.url, data=sent.value.post_data, headers=sent.value.headers)

    assert (again.status, Order.objects.count()) == (200, 1)


@pytest.mark.parametrize("key", ["wrong", "Bearer wrong", "Api-Key wrong"])
def test_a_wrong_key_in_the_reference_fails_despite_the_login(tab, key):
    tab.goto("/api/docs/")
    tab.get_by_role("button", name="Authorize", exact=True).first.click()
    scheme = tab.locator(".auth-container", has_text="Authorization")
    scheme.get_by_role("textbox").fill(key)
    scheme.get_by_role("button", name="Apply credentials").click()
    scheme.get_by_role("button", name="Close").click()
    tab.locator("[data-path='/api/orders/']").first.click()
    tab.get_by_role("button", name="Try it out").click()
    with tab.expect_response("**/api/orders/") as answered:
        tab.get_by_role("button", name="Execute").click()

    assert answered.value.status == 401


def test_a_proxys_basic_login_leaves_the_session_alone(ann):
    assert ann.get("/api/orders/", headers={"Authorization": "Basic YTpi"}).status_code == 200


def test_a_logins_json_still_needs_its_csrf_token(ann):
    ann.handler.enforce_csrf_checks = True
    reply = ann.post("/api/orders/", EXAMPLE, content_type="application/json")

    assert (reply.status_code, Order.objects.count()) == (403, 0)
