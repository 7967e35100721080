"""Past a stated limit, the reply is a 4xx that names it, and nothing is stored."""

from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.test.client import MULTIPART_CONTENT

from orders.models import Order
from tests.admin.staff import login
from tests.inputs.hostile import FORM
from tests.support.world import body

pytestmark = pytest.mark.embedded

MEGABYTE = 2**20
IMPORT = "/admin/catalog/upload/"


def declared(size):
    """Reading this body raises, so a refusal must come from its length alone."""
    return {"CONTENT_LENGTH": str(size), "wsgi.input": BytesIO(), "CONTENT_TYPE": MULTIPART_CONTENT}


def test_an_order_past_a_limit_is_told_the_limit(api):
    for limit, order, headers in [
        ("250", body([("CABLE", 1)] * 251), {}),
        ("100000", body({"CABLE": 100_001}), {}),
        ("999999.99", body({"LAPTOP": 100}), {}),
        ("64", body({"X" * 65: 1}), {}),
        ("255", body(), {"Idempotency-Key": "k" * 256}),
    ]:
        reply = api.post("/api/orders/", order, headers=headers)
        assert reply.status_code == 400
        assert limit in reply.json()["detail"].replace(",", "")
    assert not Order.objects.exists()


@pytest.mark.parametrize("url", ["/api/orders/", "/checkout/", "/admin/login/", IMPORT])
def test_a_body_past_a_megabyte_is_refused_whatever_its_type(empty_databases, url):
    for content_type in ("application/json", FORM, MULTIPART_CONTENT, "text/plain"):
        framing = declared(MEGABYTE + 1) | {"CONTENT_TYPE": content_type}
        reply = Client().generic("POST", url, **framing)
        assert (reply.status_code, "1 MB" in reply.text) == (413, True)


def test_staff_may_upload_a_larger_file_but_not_a_larger_form(world):
    staff, large = login("Operators"), "x" * 2 * MEGABYTE
    file = SimpleUploadedFile("stock.csv", large.encode())
    assert staff.post(IMPORT, {"kind": "stock", "file": file}).status_code == 302
    assert staff.post(IMPORT, {"kind": large}).status_code == 413
    reply = staff.generic("POST", IMPORT, **declared(52 * MEGABYTE))
    assert (reply.status_code, "50 MB" in reply.text) == (413, True)
