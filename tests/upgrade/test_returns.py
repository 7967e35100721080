"""The first release stored a return as an amount, whose event may not have been delivered."""

import pytest

from tests.support.live import LiveShop
from tests.support.servers import eventually
from tests.upgrade.test_stored_data import RELEASES, restore

pytestmark = pytest.mark.embedded


def test_a_stored_return_is_finished_once_and_counts_against_later_ones(tmp_path):
    restore(RELEASES[0], tmp_path)
    with LiveShop(tmp_path) as shop:
        shop.start()
        (stored,) = shop.get("/api/returns/").json()["results"]
        url = f"/api/orders/{stored['order_id']}/"
        restocks = "SELECT available FROM inventory_movement WHERE kind = 'returned'"
        refunds = "SELECT 1 FROM payments_payment WHERE refunded = 100"
        eventually(lambda: shop.sql("inventory", restocks) and shop.sql("payments", refunds))

        assert (stored["status"], stored["amount"]) == ("completed", "1.00")
        assert (stored["reason"], stored["created_at"][:19]) == ("Unwanted", "2027-01-01T15:48:52")
        assert stored["items"] == [
            {"sku": "CABLE", "quantity": 1, "restock": True, "unsent": False}
        ]
        assert shop.get(url).json()["returns"] == [stored]
        assert shop.sql("inventory", restocks) == [(1,)]

        again = shop.request("POST", f"{url}returns/", {"items": [{"sku": "CABLE", "quantity": 1}]})
        assert "At most 0 of CABLE" in again.json()["detail"]
        assert shop.request("POST", f"{url}returns/", {"amount": "223.96"}).status_code == 409
        assert shop.request("POST", f"{url}returns/", {"amount": "223.95"}).status_code == 201
        eventually(lambda: shop.get(url).json()["refunded"] == "224.95")
