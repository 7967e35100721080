"""A process that could do no useful work says why, and exits."""

import subprocess

import pytest

from tests.support.live import CELERY, LiveShop
from tests.support.ports import free_port

pytestmark = pytest.mark.embedded


@pytest.mark.parametrize("role", ["worker", "beat"])
def test_celery_without_redis_says_what_to_do(tmp_path, role):
    environment = LiveShop(tmp_path).environment
    done = subprocess.run(
        [*CELERY, role], env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=120
    )

    assert done.returncode == 1
    assert "Set SHOP_REDIS_URL. Without it, `shop serve` runs the worker and beat." in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("role", ["web", "worker", "beat"])
def test_no_process_starts_before_the_databases_are_migrated(tmp_path, role):
    with LiveShop(tmp_path, SHOP_REDIS_URL=f"redis://127.0.0.1:{free_port()}") as shop:
        shop.launch(role)

        assert shop.exit_status(role) == 1
        assert "The default database is not up to date. Run `shop migrate`." in shop.log(role)
