"""A process that could do no useful work says why, and exits."""

import subprocess

import pytest

from tests.support.live import CELERY, LiveShop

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
