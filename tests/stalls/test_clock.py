"""The shop's clock is the database's, whatever this host's says."""

from datetime import timedelta

import pytest
import time_machine
from django.db import OperationalError, connection
from django.utils import timezone

from shop.db import clock
from tests.support.faults import statements
from tests.support.servers import eventually

pytestmark = [pytest.mark.services, pytest.mark.usefixtures("databases")]

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


def is_right(moment):
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        return abs(cursor.fetchone()[0] - moment) < MINUTE


@pytest.mark.parametrize("skew", [HOUR, -HOUR])
def test_neither_a_skewed_host_nor_a_sudden_step_moves_it(skew):
    with time_machine.travel(timezone.now() + skew) as host:
        shops = clock.Clock("default")
        assert is_right(shops.now())
        host.shift(5 * skew)
        with statements() as seen:
            later = shops.now()
        assert (is_right(later), seen) == (True, [])


def test_it_is_set_as_soon_as_the_database_answers(monkeypatch):
    def down():
        raise OperationalError("Down.")

    monkeypatch.setattr(clock, "RETRY_SECONDS", 0)
    with time_machine.travel(timezone.now() + HOUR):
        shops = clock.Clock("default")
        shops._read = down
        assert not is_right(shops.now())
        del shops._read
        eventually(lambda: is_right(shops.now()))
