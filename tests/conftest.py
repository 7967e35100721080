import gc
import os
import shutil
from uuid import uuid4

import psycopg
import pytest
from django.apps import apps
from django.conf import settings
from django.core.cache import cache
from django.db import connections, router, transaction
from django.test.utils import setup_databases, teardown_databases
from playwright.sync_api import expect, sync_playwright
from rest_framework.test import APIClient

from payments.sandbox.gateway import SandboxGateway
from shop import branding
from shop.db.connections import release_connections
from shop.models import ApiKey
from tests.support.browser import PATIENCE_MS
from tests.support.faults import FaultyGateway
from tests.support.live import LiveShop
from tests.support.servers import Redis
from tests.support.world import World

CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser"]  # the lightest first
WITHOUT_A_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # or it emulates one
KEPT_BETWEEN_TESTS = {
    "auth_group",
    "auth_group_permissions",
    "auth_permission",
    "django_content_type",
}


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the long tests, and no others")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs in `make test-slow`, and not in `make test`")


def pytest_itemcollected(item):
    """A browser is slow, and so is a file that starts a shop in processes of its own."""
    if "chromium" in item.fixturenames or hasattr(item.module, "LiveShop"):
        item.add_marker("slow")


def pytest_collection_modifyitems(config, items):
    def wanted(item):
        """Tests marked `services` run only where `python -m tests.run` has started them."""
        if item.get_closest_marker("services") and not os.environ.get("TEST_POSTGRES_URL"):
            return False
        return bool(item.get_closest_marker("long")) == config.getoption("long")

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


def pytest_collection_finish():
    """What is imported by now stays, so the collector need not walk it again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def databases(django_test_environment, django_db_blocker):
    django_db_blocker.unblock()
    created = setup_databases(verbosity=0, interactive=False, serialized_aliases=())
    yield
    connections.close_all()
    teardown_databases(created, verbosity=0)


def deletions(alias):
    models = apps.get_models(include_auto_created=True)
    tables = [model._meta.db_table for model in models if router.db_for_write(model) == alias]
    return [f'DELETE FROM "{table}"' for table in tables if table not in KEPT_BETWEEN_TESTS]


@pytest.fixture
def empty_databases(databases):
    """Tests commit for real, as the product does, so tables are emptied and not rolled back."""
    yield
    for alias in settings.DATABASES:
        with transaction.atomic(using=alias), connections[alias].cursor() as cursor:
            statements = deletions(alias)
            if connections[alias].vendor == "postgresql":
                statements = [";".join(statements)]  # one round trip
            for statement in statements:
                cursor.execute(statement)
    cache.clear()
    release_connections()


@pytest.fixture
def world(empty_databases):
    """The demo's products, with time and background work under the test's control."""
    with World() as world:
        world.load_products()
        branding.reread()  # so that no test counts this query, or sees the logo of another
        yield world


@pytest.fixture
def gateway(monkeypatch):
    """The sandbox, with a way to take it down or to act in the middle of a call."""
    faulty = FaultyGateway(SandboxGateway())
    monkeypatch.setattr("payments.gateway.named", lambda name: faulty)
    return faulty


@pytest.fixture
def api_client(world):
    def make(scope="manage", name="tests"):
        _, secret = ApiKey.objects.create_key(name=name, scope=scope)
        return APIClient(HTTP_AUTHORIZATION=f"Api-Key {secret}")

    return make


@pytest.fixture
def api(api_client):
    return api_client()


@pytest.fixture(scope="session")
def migrated_postgres(tmp_path_factory):
    """Call it for the URL of a new shop's databases. Copying them is quicker than migrating."""
    server = os.environ["TEST_POSTGRES_URL"]
    template = LiveShop(tmp_path_factory.mktemp("template"), SHOP_DATABASE_URL=f"{server}_template")
    template.migrate()

    def copy():
        url = f"{server}_{uuid4().hex[:8]}"
        shop = LiveShop(template.directory, SHOP_DATABASE_URL=url)
        with psycopg.connect(server, dbname="postgres", autocommit=True) as connection:
            for alias in settings.DATABASES:
                new, old = (s.database_url(alias).rpartition("/")[2] for s in (shop, template))
                connection.execute(f"CREATE DATABASE {new} TEMPLATE {old}")
        return url

    return copy


@pytest.fixture(scope="module")
def production(tmp_path_factory, request, migrated_postgres):
    """A shop of its own on PostgreSQL and Redis, with one web process, one worker and beat.

    An indirect parameter adds to its environment.
    """
    more = getattr(request, "param", {})
    url = migrated_postgres()
    directory = tmp_path_factory.mktemp("production")
    with (
        Redis() as redis,
        LiveShop(directory, SHOP_DATABASE_URL=url, SHOP_REDIS_URL=redis.url, **more) as shop,
    ):
        shop.redis = redis
        yield shop.open()


@pytest.fixture(scope="module")
def chromium():
    """Playwright runs an event loop in this thread, which Django would take for an async view."""
    executable = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if not executable:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        browser = playwright.chromium.launch(executable_path=executable, args=WITHOUT_A_GPU)
        yield browser
        browser.close()
