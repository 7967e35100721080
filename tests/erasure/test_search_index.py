"""The search index holds runs of three letters, which a search for whole details would miss."""

from random import Random

import pytest
from django.db import connections

from orders.models import SearchEntry
from orders.search import index, purging
from tests.support.traces import traces

pytestmark = pytest.mark.embedded


@pytest.mark.parametrize("others", [0, 600])
def test_no_run_of_an_erased_name_is_left(world, dispatched, erase, monkeypatch, others):
    """With the others, merging takes several goes."""
    monkeypatch.setattr(purging, "PAGES", 2)
    monkeypatch.setattr(purging, "PAUSE_SECONDS", 0)
    dice = Random(1)
    texts = ["".join(dice.choices("abcdefghijklmnop", k=60)) for _ in range(others)]
    SearchEntry.objects.bulk_create(SearchEntry(10**6 + n, text) for n, text in enumerate(texts))
    dispatched(address={"name": "Жщю"})
    index.catch_up()
    assert "orders.orders_search_data.block" in traces("щю")

    erase()

    assert traces("щю") == set()
    with connections["orders"].cursor() as cursor:
        for run in {text[:3] for text in texts[:5]}:
            cursor.execute("SELECT count(*) FROM orders_search(%s)", [run])
            assert cursor.fetchone() == (sum(run in text for text in texts),)
