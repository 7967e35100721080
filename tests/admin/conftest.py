import pytest

from tests.admin.staff import login


@pytest.fixture
def operator(world):
    return login("Operators", name="olga")
