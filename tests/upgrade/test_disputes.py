"""The first release stored that a payment was disputed, and not how that went."""

import pytest

from tests.support.live import LiveShop
from tests.support.servers import eventually
from tests.upgrade.test_stored_data import RELEASES, restore

pytestmark = pytest.mark.embedded

PAID = "SELECT order_id, reference, amount FROM payments_payment WHERE state = 'done'"


def test_a_stored_dispute_counts_as_withdrawn_until_it_is_read_again(tmp_path):
    restore(RELEASES[0], tmp_path)
    with LiveShop(tmp_path) as shop:
        outcomes = dict(zip(["won", "lost"], shop.sql("payments", PAID), strict=False))
        for outcome, (id, _, amount) in outcomes.items():
            stored = "INSERT INTO payments_dispute VALUES (%s, %s, '2027-01-01', %s)"
            shop.sql("payments", stored, outcome, amount, id)
        shop.command("migrate")

        def withdrawn():
            return sorted(
                shop.sql("payments", "SELECT order_id FROM payments_payment WHERE withdrawn")
            )

        assert withdrawn() == sorted((id,) for id, _, _ in outcomes.values())
        assert shop.sql("payments", "SELECT sum(amount) FROM payments_movement") == [(-3 * 22495,)]
        undated = "SELECT 1 FROM payments_payment WHERE charged AND charged_at IS NULL"
        assert shop.sql("payments", undated) == []

        for outcome, (_, reference, amount) in outcomes.items():
            at_the_gateway = """
                INSERT INTO sandbox_sandboxdispute (reference, state, amount, payment_id)
                VALUES (%s, %s, %s, %s)
            """
            shop.sql("sandbox", at_the_gateway, outcome, outcome, amount, reference)
        shop.start()

        eventually(
            lambda: (
                not shop.sql("payments", "SELECT 1 FROM payments_dispute WHERE status <> reference")
            )
        )
        assert withdrawn() == [outcomes["lost"][:1]]
