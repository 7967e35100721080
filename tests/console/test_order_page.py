"""An order's page."""

import pytest

from backoffice.console import drawing
from orders.models import JournalEntry
from tests.support.faults import databases_down


def drawn(world, order):
    return [stage.state for stage in drawing.stages(world.fresh(order))]


def test_the_saga_is_drawn_as_its_steps(world, gateway, ann, stuck):
    cancelled = world.buy()
    ann.do("cancel", cancelled)
    orders = [
        world.buy(),
        world.buy(payment_method="pm_declined"),
        world.buy(payment_method="pm_3ds"),
        cancelled,
        stuck,
    ]
    gateway.down = True
    orders += [world.buy(), world.place()]

    assert [drawn(world, order) for order in orders] == [
        ["done", "done", "done", "done"],
        ["undone", "refused", "ahead", "ahead"],
        ["done", "waiting", "ahead", "ahead"],
        ["undone", "undone", "undone", "undone"],
        ["undone", "failing", "refused", "ahead"],
        ["done", "failing", "ahead", "ahead"],
        ["running", "ahead", "ahead", "ahead"],
    ]
    assert {ann.page(order).status_code for order in orders} == {200}


def test_it_shows_each_error_the_next_attempt_and_what_is_owed(ann, stuck):
    page = ann.page(stuck).text
    failures = JournalEntry.objects.filter(action="undo", outcome="failed").count()

    assert page.count("<td>The refund failed: The card") == failures > 4
    assert f"at {stuck.due_at:%H:%M:%S} UTC" in page
    assert "The buyer is owed $650.00." in page


@pytest.mark.parametrize("alias", ["inventory", "payments", "shipping", "promotions"])
def test_it_opens_while_a_context_is_down(world, ann, alias):
    order = world.buy()
    with databases_down(alias):
        page = ann.page(order).text

    assert page.count("database cannot be reached") == 1
    assert f"the {alias} database cannot be reached" in page
    assert "Stock reserved." in page


def test_a_long_timeline_keeps_its_start_and_end(world, ann):
    order = world.place()
    JournalEntry.objects.bulk_create(
        JournalEntry(saga_id=order.id, detail=f"Entry {n}.") for n in range(150)
    )
    short, whole = ann.page(order).text, ann.page(order, timeline="whole").text

    assert all(text in short for text in ("Entry 0.", "Show 50 more", "Entry 149."))
    assert (short.count("Entry "), whole.count("Entry ")) == (100, 150)


@pytest.mark.embedded
def test_text_stays_text(world, ann, dispatched):
    markup = "<script>alert(1)</script>"
    world.add_product("<b>", name=markup, price=100, stock=1)
    order = dispatched({"<b>": 1}, customer=markup, address={"name": markup})
    ann.do("accept_return", order, markup, amount=1, returned_0=1, restock_0=1)
    form = ann.get(f"/admin/orders/order/{order.pk}/do/accept_return/").text

    assert ann.page(order).text.count("&lt;script&gt;") == 6
    assert not any(tag in ann.page(order).text + form for tag in (markup, "<b>"))


@pytest.mark.parametrize("key", ["0", "x", "9" * 30])
def test_an_unknown_order_is_not_found(ann, key):
    assert ann.get(f"/admin/orders/order/{key}/change/").status_code == 404
