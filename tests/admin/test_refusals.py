"""Bad input is refused before it reaches a database, on a page of the admin. A bug is a 500."""

import pytest
from django.contrib.auth.models import Group, Permission
from django.db import DataError

from payments.admin import PaymentAdmin
from tests.admin.staff import login, send

PAYMENTS = "/admin/payments/payment/"


@pytest.mark.parametrize("bug", [DataError, OverflowError])
def test_a_bug_is_not_passed_off_as_bad_input(operator, monkeypatch, bug):
    def get_queryset(page, request):
        raise bug

    monkeypatch.setattr(PaymentAdmin, "get_queryset", get_queryset)
    operator.raise_request_exception = False

    assert operator.get(PAYMENTS).status_code == 500


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (f"amount__in=1,{'9' * 30}", "The filter by amount has a number that is out of range."),
        ("created_at__gte=0001-01-01T00:00:00%2B23:59", "The year must be from 1900 to 9000."),
        ("created_at__year__gt=99999", "The year must be from 1900 to 9000."),
        ("created_at__month=13", "The month must be from 1 to 12."),
        ("order_id=x", "The filter by order_id is malformed."),
    ],
)
def test_a_filter_out_of_range_is_refused_by_name(operator, query, cause):
    reply = operator.get(f"{PAYMENTS}?{query}")

    assert reply.status_code == 400
    assert cause in reply.text


def test_a_refusal_is_a_page_of_the_admin(world):
    staff = login("Warehouse")
    pages = {"nothing/": 404, "inventory/stock/NONE/do/adjust/": 404, "payments/payment/": 403}
    for path, status in pages.items():
        reply = staff.get(f"/admin/{path}")
        assert reply.status_code == status
        assert "Go to the dashboard" in reply.text
        assert "storefront/" not in reply.text


def test_a_chosen_key_out_of_range_is_an_error_of_its_field(world):
    root = login(superuser=True)
    add, permission = "/admin/auth/group/add/", Permission.objects.first()

    assert "Choose from the list." in send(root, add, name="Us", permissions="9" * 30).text
    assert send(root, add, name="Us", permissions=permission.pk).status_code == 302
    Group.objects.get(name="Us", permissions=permission).delete()
