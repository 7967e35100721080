import pytest

from tests.admin.conftest import operator
from tests.catalog.goods import add_shirt
from tests.events.conftest import receiver
from tests.storefront.conftest import buyer, shopper

__all__ = ["buyer", "operator", "receiver", "shopper"]


@pytest.fixture(autouse=True)
def media(settings, tmp_path):
    """Lists the files that are stored."""
    settings.MEDIA_ROOT = tmp_path / "media"
    return lambda: sorted(path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


@pytest.fixture
def shirt(world):
    return add_shirt()
