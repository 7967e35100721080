import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.admin.staff import errors, hidden, login

PASSWORD = "correct horse battery"


@pytest.fixture
def staff(world):
    for name in ("ann", "bob"):
        User.objects.create_user(name, password=PASSWORD, is_staff=True)


def attempt(name="ann", password=PASSWORD, address="192.0.2.1", **headers):
    """302 is a login, 200 a refusal and 429 a lockout."""
    client = Client(REMOTE_ADDR=address, headers=headers)
    return client.post("/admin/login/", {"username": name, "password": password})


def fail(times):
    return [attempt(password="wrong").status_code for _ in range(times)]


def test_failures_lock_out_one_name_at_one_address_only(staff):
    assert fail(5) == [200, 200, 200, 200, 429]
    assert "in 15 minutes" in attempt().text
    assert attempt(user_agent="another", x_forwarded_for="192.0.2.9").status_code == 429
    assert attempt(name="bob").status_code == 302
    assert attempt(address="192.0.2.2").status_code == 302
    assert attempt().status_code == 429


def test_a_lockout_ends_by_itself_even_if_attempts_go_on(world, staff):
    fail(5)
    world.clock.shift(14 * 60)
    assert fail(1) == [429]
    world.clock.shift(61)
    assert attempt().status_code == 302


def test_a_login_forgets_earlier_failures(staff):
    fail(4)
    assert attempt().status_code == 302
    assert fail(4) == [200] * 4


def test_throttling_adds_no_query_to_a_request_with_a_key(api):
    with CaptureQueriesContext(connection) as queries:
        assert api.get("/api/stock/LAPTOP/").status_code == 200
    assert ["shop_apikey" in query["sql"] for query in queries] == [True]


@pytest.mark.embedded
@pytest.mark.parametrize("password", ["short-one", "123456789012345", "qwertyuiop123"])
def test_a_weak_password_is_refused(world, password):
    form = {
        "username": "new",
        "usable_password": "true",
        "password1": password,
        "password2": password,
    }
    assert "password2" in errors(login(superuser=True).post("/admin/auth/user/add/", form))


def test_staff_can_log_out_from_the_browsable_api(operator):
    page = operator.get("/api/stock/", headers={"Accept": "text/html"})
    assert 'action="/admin/logout/"' in page.text
    assert operator.post("/admin/logout/", hidden(page)).url == "/api/"
    assert operator.get("/api/stock/").status_code == 401
