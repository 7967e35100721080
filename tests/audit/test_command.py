from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from inventory.models import Reservation
from orders.models import Order


def test_a_finding_names_its_order_by_number_unless_that_is_lost(world):
    damaged, lost = world.buy(), world.buy()
    Reservation.objects.filter(pk=damaged.id).update(lines={"CABLE": 1})
    Order.objects.filter(pk=lost.pk).delete()
    with pytest.raises(CommandError, match="findings"):
        call_command("audit", stdout=(output := StringIO()))

    assert {line.partition(":")[0] for line in output.getvalue().splitlines()} == {
        f"Order {damaged.number} ({damaged.id})",
        f"Order {lost.id}",
    }
