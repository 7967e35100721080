"""`bulk` reads and writes what the ORM would, on both databases."""

from datetime import UTC, datetime
from decimal import Decimal
from uuid import uuid4

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import models, transaction
from django.test.utils import isolate_apps
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inventory.models import Movement, Stock
from orders.models import Attention, JournalEntry, Order, OutboxEvent
from promotions.models import Coupon
from shop.db import bulk, instances
from tests.support.faults import statements

pytestmark = pytest.mark.usefixtures("empty_databases")
seeded = settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\x00"), max_size=12)
TIMES = st.datetimes(datetime(1900, 1, 1), datetime(9000, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
JSON = st.recursive(
    st.booleans() | st.integers(-(2**62), 2**62) | TEXT,
    lambda inner: (
        st.lists(inner | st.none(), max_size=3) | st.dictionaries(TEXT, inner, max_size=3)
    ),
    max_leaves=6,
)
ROWS = {
    OutboxEvent: {
        "type": TEXT,
        "order_id": st.uuids(),
        "data": JSON,
        "occurred_at": TIMES,
        "relayed": st.booleans(),
    },
    Coupon: {
        "code": TEXT,
        "percent_off": st.decimals(Decimal("0.01"), 100, places=2),
        "valid_until": st.none() | TIMES,
        "minimum_order": st.integers(0, 2**62),
    },
}


def values(row, names):
    return {name: getattr(row, name) for name in names}


@pytest.mark.parametrize("model", ROWS)
@seeded
@given(data=st.data())
def test_what_bulk_writes_the_orm_reads_and_so_does_bulk(model, data):
    first, second = (data.draw(st.fixed_dictionaries(ROWS[model])) for _ in range(2))
    model.objects.all().delete()

    assert bulk.insert([model(**first)]) == 1
    stored = model.objects.get()
    (fetched,) = bulk.fetch(model, [stored.pk])
    assert values(stored, first) == values(fetched, first) == first

    vars(fetched).update(second)
    bulk.update([fetched], list(second))
    assert values(model.objects.get(), second) == second


def test_rows_come_in_key_order_in_one_statement_however_many():
    skus = [f"S{n:04}" for n in range(3000)]
    with transaction.atomic(using="inventory"), statements() as seen:
        bulk.insert([Stock(sku=sku) for sku in reversed(skus)])
        found = bulk.fetch(Stock, [*reversed(skus), "missing"], lock=True)

    assert ([row.sku for row in found], len(seen)) == (skus, 2)
    assert [sku for (sku,) in bulk.scan(Stock.objects.all(), "sku", page=1000)] == skus


def test_an_update_writes_only_the_fields_that_it_names():
    row = Stock.objects.create(sku="A", available=1, reserved=1)
    row.available = row.reserved = 5
    bulk.update([row], ["available"])

    assert Stock.objects.values_list("available", "reserved").get() == (5, 1)


def test_rows_that_exist_can_be_skipped_and_are_not_counted():
    saga_id = uuid4()
    Attention.objects.create(saga_id=saga_id, cause="a", message="First")
    rows = [Attention(saga_id=saga_id, cause=cause, message="Second") for cause in "ab"]

    with transaction.atomic(using="orders"):
        assert bulk.insert(rows, skip_existing=True) == 1
    assert dict(Attention.objects.values_list("cause", "message")) == {"a": "First", "b": "Second"}


def test_nothing_is_no_statement():
    with statements() as seen:
        assert (bulk.fetch(Stock, []), bulk.insert([]), bulk.update([], ["sku"])) == ([], 0, None)
    assert seen == []


class Shouting(models.TextField):
    def get_prep_value(self, value):
        return value.upper()


MISHANDLED = {
    "BinaryField": models.BinaryField(),
    "DurationField": models.DurationField(),
    "FloatField": models.FloatField(),
    "FileField": models.FileField(),
    "auto_now": models.DateTimeField(auto_now=True),
    "db_column": models.TextField(db_column="other"),
    "db_default": models.IntegerField(db_default=1),
    "prepares its own": Shouting(),
}


@pytest.mark.parametrize("fault", MISHANDLED)
@isolate_apps("orders")
def test_a_field_that_it_would_mishandle_is_refused(fault):
    class Odd(models.Model):
        value = MISHANDLED[fault]

        class Meta:
            app_label = "orders"

    for use in (lambda: bulk.update([Odd(pk=1)], ["value"]), lambda: bulk.insert([Odd()])):
        with pytest.raises(ImproperlyConfigured, match=rf"orders\.Odd\.value .* {fault}"):
            use()


@isolate_apps("orders")
def test_a_model_in_two_tables_is_refused():
    class Parent(models.Model):
        class Meta:
            app_label = "orders"

    class Child(Parent):
        class Meta:
            app_label = "orders"

    with pytest.raises(ImproperlyConfigured, match="a table of its own"):
        bulk.fetch(Child, [1])


@pytest.mark.parametrize("model", [Order, OutboxEvent, JournalEntry, Movement])
def test_a_new_instance_has_the_defaults_that_its_model_would_give_it(model):
    drawn = {"id", "secret", "_state"}
    quick, plain = vars(instances.new(model)), vars(model())

    assert quick.keys() == plain.keys()
    assert all(quick[name] == plain[name] for name in plain.keys() - drawn - _times(plain))
    assert instances.new(Order).steps is not instances.new(Order).steps
    with pytest.raises(TypeError, match="has no column colour"):
        instances.new(model, colour="red")


def _times(values):
    return {name for name, value in values.items() if isinstance(value, datetime)}
