"""Requests generated from the OpenAPI schema, valid and not, get the replies that it describes."""

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from orders.returns import making
from orders.returns.making import Terms
from shop.models import ApiKey
from tests.support.world import body

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# Bodies that chance would not find, so that a success is checked too.
ACCEPTED = {
    "POST /api/orders/": body(metadata={"a": "b"}, reference="A"),
    "POST /api/quotes/": body(),
    "POST /api/webhooks/": {"url": "http://127.0.0.1/hook"},
    "PUT /api/products/": [{"sku": "NEW", "name": "New", "price": "1"}],
    "PUT /api/stock/": [{"sku": "MOUSE", "on_hand": 50}],
}
QUICK = settings(
    max_examples=8,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def headers(shop, monkeypatch):
    """Generated URLs are only stored: no name is looked up, and `world` runs no background work."""
    monkeypatch.setattr("shop.network.http.resolve", lambda host, **_: pytest.fail(host))
    monkeypatch.setattr("orders.waiting.LONGEST_WAIT_SECONDS", 0)
    return {"Authorization": f"Api-Key {ApiKey.objects.create_key(name='s', scope='manage')[1]}"}


def existing(shop, path):
    """Path parameters that name real rows."""
    order = shop.sent if path.endswith(("/deliver/", "/parcels/{number}/")) else shop.ready
    if path.startswith("/api/returns/{id}/"):
        return {"id": str(making.make(shop.sent, Terms(amount=1), actor="tests")[0].id)}
    if path.startswith("/api/erasures/"):
        return {"id": str(shop.erasure.id)}
    if "/labels/{id}/" in path:
        return {"order_id": str(shop.labelled.id), "id": str(shop.label)}
    return {
        "id": str(shop.webhook.id if "webhooks" in path else order.id),
        "order_id": str(order.id),
        "number": 1,
        "sku": "MOUSE",
        "code": "TEN" if "coupons" in path else "post",
        "customer": "C001",
        "handle": "hats",
        "slug": "terms",
        "place": "US-TX",
    }


def exercise(operation, real, headers):
    """Returns the statuses of the replies."""
    statuses = set()

    def call(case):
        reply = case.call(headers=headers)
        case.validate_response(reply, checks=CHECKS)
        statuses.add(reply.status_code)

    @QUICK
    @given(st.one_of([operation.as_strategy(mode) for mode in GenerationMode]), st.booleans())
    def generated(case, invented):
        if not invented:
            case.path_parameters = {name: real[name] for name in case.path_parameters}
        call(case)

    if operation.label in ACCEPTED:
        call(operation.Case(body=ACCEPTED[operation.label], media_type="application/json"))
        assert max(statuses) < 300, operation.label
    generated()
    return statuses


@pytest.mark.slow
def test_every_reply_conforms_to_the_schema(shop, headers):
    schema = schemathesis.openapi.from_wsgi("/api/schema/", get_wsgi_application())
    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = {
        operation.label: exercise(operation, existing(shop, operation.path), headers)
        for operation in sorted(operations, key=lambda operation: operation.method != "get")
    }
    assert len(statuses) == sum(map(len, schema.raw_schema["paths"].values()))
    assert [label for label, seen in statuses.items() if seen <= {401, 403, 404}] == []
