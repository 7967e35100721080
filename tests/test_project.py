import io

import pytest
from django.core.checks import run_checks
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

from shop.background.worker import FIT_TO_TRADE
from shop.models import ApiKey


def trading_errors():
    errors = run_checks(tags=[FIT_TO_TRADE], include_deployment_checks=True, databases=["catalog"])
    return [error.id for error in errors]


@pytest.mark.embedded
def test_the_migrations_match_the_models(databases):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


@pytest.mark.embedded
def test_the_openapi_schema_is_valid_and_has_no_warnings(databases):
    schema = io.StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=schema)

    assert "/api/orders/{id}/cancel/" in schema.getvalue()


def test_no_shop_trades_on_pretend_money_by_accident(world, settings):
    assert trading_errors() == []
    settings.SHOP_PAYMENTS = ""

    assert trading_errors() == ["payments.E001"]


def test_the_currency_cannot_change_under_existing_prices(world, settings):
    settings.SHOP_CURRENCY = "JPY"

    assert trading_errors() == ["catalog.E001"]
    with pytest.raises(ImproperlyConfigured, match="stored prices are in USD"):
        world.place()


def test_create_api_key_prints_the_key_alone(empty_databases, capsys):
    call_command("create_api_key", "till")

    assert ApiKey.objects.get_from_key(capsys.readouterr().out.removesuffix("\n")).scope == "order"


def test_readiness_reports_each_part(world, client):
    world.advance(1)
    report = client.get("/health/ready/", HTTP_HOST="10.0.0.7").json()

    assert client.get("/health/live/").status_code == 200
    assert (report["ready"], report["broker"], report["databases"]["orders"]) == (True, "ok", "ok")
