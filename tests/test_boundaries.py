"""No context reaches into another's database."""

import pytest
from django.db import OperationalError, connections, models
from django.test.utils import isolate_apps

from orders.checkout import STEPS
from promotions import points
from promotions.models import Coupon
from shop.db import checks
from tests.support.faults import databases_down, statements

PARTICIPANTS = [step for step in STEPS if step.do]


@pytest.mark.parametrize("step", PARTICIPANTS, ids=lambda step: step.name)
def test_a_step_touches_only_its_own_database(world, step):
    Coupon.objects.create(code="X", amount_off=100)
    points.adjust("C001", 50, actor="tests", reason="Welcome")
    order = world.place(coupon="X", points=50)
    with statements() as seen:
        step.do([step.command(order)])
        step.undo([step.undo_command(order)])

    context = step.do.__module__.partition(".")[0]
    assert {alias for alias, _ in seen} - {"sandbox"} == {context}


def test_control_the_fence_stops_a_query_on_another_alias(world):
    with databases_down("inventory"), pytest.raises(OperationalError):
        world.stock("LAPTOP")


def test_each_database_holds_only_its_own_tables(databases, settings):
    for alias in settings.SHOP_DATABASE_OWNERS:
        tables = set(connections[alias].introspection.table_names()) - {"django_migrations"}
        assert {table.partition("_")[0] for table in tables} - {"sqlite"} == {alias}


def test_a_relation_across_databases_fails_the_system_check(monkeypatch):
    assert checks.no_relation_crosses_databases() == []
    with isolate_apps("orders", "catalog") as apps:

        class Shelf(models.Model):
            class Meta:
                app_label = "catalog"

        class Wish(models.Model):
            shelf = models.ForeignKey(Shelf, models.CASCADE)

            class Meta:
                app_label = "orders"

        monkeypatch.setattr(checks, "apps", apps)
        assert [error.id for error in checks.no_relation_crosses_databases()] == ["shop.E001"]


def test_two_aliases_on_one_database_fail_the_system_check(settings, monkeypatch):
    assert checks.each_alias_is_its_own_database() == []
    monkeypatch.setitem(settings.DATABASES["orders"], "NAME", settings.DATABASES["default"]["NAME"])

    assert [error.id for error in checks.each_alias_is_its_own_database()] == ["shop.E002"]
