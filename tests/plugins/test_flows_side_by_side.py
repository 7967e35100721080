"""A plugin's two flows run beside checkout, on real workers."""

import os
from uuid import uuid4

import pytest
import requests

from tests.chaos.clients import order
from tests.support.browser import log_in, new_context, press
from tests.support.live import LiveShop
from tests.support.servers import Redis, eventually

pytestmark = pytest.mark.services

PLUGIN = "tests.plugins.errands"
OPERATOR = """
from django.contrib.auth.models import Group, User
ann = User.objects.create_user("ann", password="only for tests", is_staff=True)
ann.groups.add(Group.objects.get(name="Operators"))
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with (
        Redis() as redis,
        LiveShop(
            tmp_path_factory.mktemp("flows"),
            SHOP_DATABASE_URL=f"{os.environ['TEST_POSTGRES_URL']}_{uuid4().hex[:8]}",
            SHOP_REDIS_URL=redis.url,
            SHOP_PLUGINS=PLUGIN,
            SHOP_RETRY_SECONDS="0.1,0.1,600",
        ) as shop,
    ):
        shop.command("migrate", "--run-syncdb")
        shop.start("worker-2").add_product("PEN", price="1.00", stock=100)
        yield shop


def start(shop, flow, query=""):
    return shop.request("POST", f"/plugins/{PLUGIN}/{flow}/?{query}").json()["number"]


def read(shop, table, number, columns="phase"):
    return shop.sql("default", f"SELECT {columns} FROM errands_{table} WHERE number = %s", number)[
        0
    ]


def ending(shop, table, number):
    eventually(lambda: read(shop, table, number, "settled_at")[0], what=f"{table} {number}")
    return read(shop, table, number, "phase, reason_code")


def switch(shop, name, *, on):
    insert, delete = "INSERT INTO {} VALUES (%s, 0)", "DELETE FROM {} WHERE name = %s"
    shop.sql("default", (insert if on else delete).format("errands_counter"), name)


def test_each_flow_finishes_or_undoes_its_own_sagas(shop):
    started = [
        (
            start(shop, "trip"),
            start(shop, "trip", "city=Venice"),
            start(shop, "publishing"),
            shop.place(order({"PEN": 1})),
        )
        for _ in range(10)
    ]

    for lisbon, venice, article, purchase in started:
        assert ending(shop, "trip", lisbon) == ending(shop, "article", article) == ("done", "")
        assert ending(shop, "trip", venice) == ("undone", "fully_booked")
        assert shop.settled(purchase)["status"] == "confirmed"
    counted = dict(shop.sql("default", "SELECT name, value FROM errands_counter"))
    assert counted == {"Flight": 10, "Room": 10, "Printing": 10}
    assert shop.sql("default", "SELECT DISTINCT what FROM errands_printing") == [("ON SAGAS",)]


def test_a_flow_whose_every_chain_hangs_starves_no_other(shop):
    slow = []
    for _ in range(4):
        slow.append(start(shop, "publishing", "title=Slow"))
        eventually(lambda: read(shop, "article", slow[-1], "token")[0])

    assert shop.settled(shop.place(order({"PEN": 1})))["status"] == "confirmed"
    assert ending(shop, "trip", start(shop, "trip")) == ("done", "")
    assert {read(shop, "article", number) for number in slow} == {("running",)}
    switch(shop, "Go", on=True)
    assert {ending(shop, "article", number) for number in slow} == {("done", "")}


def test_an_operator_is_alerted_to_a_stuck_saga_and_retries_it_in_the_console(shop, chromium):
    shop.command("shell", "--command", OPERATOR)
    switch(shop, "Strike", on=True)
    number = start(shop, "publishing")
    eventually(lambda: read(shop, "article", number, "attempts")[0] >= 3)
    shop.sql("default", "UPDATE errands_article SET due_at = now() WHERE number = %s", number)
    alerts = eventually(lambda: shop.sql("default", "SELECT message FROM shop_alert"))
    assert alerts == [(f"Article {number}: Cannot do deliver. The vans are on strike.",)]
    assert requests.get(f"{shop.url}/admin/errands/article/", allow_redirects=False).is_redirect

    switch(shop, "Strike", on=False)
    page = new_context(chromium).new_page()
    page.goto(f"{shop.url}/admin/")
    log_in(page, "ann", "only for tests")
    press(page, f"Article {number}", "link")
    assert page.locator(".stages em").all_inner_texts() == ["Done", "Done", "Failing"]
    press(page, "Retry now", "link")
    page.get_by_label("Reason").fill("The strike is over.")
    press(page, "Retry now")

    assert ending(shop, "article", number) == ("done", "")
    assert shop.sql("default", "SELECT * FROM errands_attention") == []
