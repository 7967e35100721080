"""A real shop's traces and metrics, at an OTLP receiver on loopback."""

import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from inventory.models import OutboxEvent
from shop.telemetry import logs, spans
from tests.support.live import LiveShop
from tests.support.servers import eventually
from tests.support.world import body

pytestmark = pytest.mark.embedded

METRICS = {
    "shop.orders.settled",
    "shop.saga.duration",
    "shop.step.duration",
    "shop.step.retries",
    "shop.cohort.size",
    "shop.orders.oldest_unsettled",
    "shop.orders.needing_attention",
    "shop.outbox.lag",
    "shop.dead_letters",
}


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        payload = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.payloads.append(payload)
        if self.path == "/v1/traces":
            for resource in ExportTraceServiceRequest.FromString(payload).resource_spans:
                self.server.spans += [s for scope in resource.scope_spans for s in scope.spans]
        else:
            for resource in ExportMetricsServiceRequest.FromString(payload).resource_metrics:
                self.server.metrics |= {m.name for s in resource.scope_metrics for m in s.metrics}
        self.send_response(200)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.payloads, server.spans, server.metrics = [], [], set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_an_order_is_one_trace_from_its_request_to_its_events(receiver, tmp_path):
    trace_id = uuid4().hex
    otel = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{receiver.server_port}",
        "OTEL_BSP_SCHEDULE_DELAY": "100",
        "OTEL_METRIC_EXPORT_INTERVAL": "500",
    }

    def names():
        return [span.name for span in receiver.spans if span.trace_id.hex() == trace_id]

    with LiveShop(tmp_path, **otel) as shop:
        shop.start().add_product("BOOK", price="5", stock=1)
        request = body({"BOOK": 1}, payment_method="pm_lost_reply")
        shop.request("POST", "/api/orders/", request, traceparent=f"00-{trace_id}-{'1' * 16}-01")
        eventually(lambda: "deliver to shipping" in names() and receiver.metrics >= METRICS)

    steps = {f"do {step}" for step in ("reserve_stock", "charge", "create_shipment")}
    assert set(names()) >= {"POST /api/orders/", *steps}
    assert names().count("do charge") >= 2
    assert names().count("gateway call") >= 3
    assert not any(b"buyer@example.com" in payload for payload in receiver.payloads)


def test_a_cohorts_span_links_to_each_order_and_its_events_keep_their_own(
    world, settings, monkeypatch
):
    provider, finished = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(finished))
    monkeypatch.setattr(spans, "tracer", provider.get_tracer("tests"))
    settings.SHOP_TRACES = True
    orders = []
    for _ in range(3):
        with spans.tracer.start_as_current_span("request"):
            orders.append(world.place({"CABLE": 1}))
    world.run()

    (reserve,) = [s for s in finished.get_finished_spans() if s.name == "do reserve_stock"]
    traces = [order.traceparent.split("-")[1] for order in orders]
    assert [f"{link.context.trace_id:032x}" for link in reserve.links] == traces
    assert len(set(traces)) == 3
    for order in orders:
        assert OutboxEvent.objects.get(order_id=order.id).traceparent == order.traceparent


def test_nothing_is_traced_by_default(world):
    assert world.buy().traceparent == ""


@pytest.mark.parametrize("formatter", [logs.Text(), logs.Json()], ids=["text", "json"])
def test_a_log_line_names_its_order_and_holds_no_secret(formatter):
    order_id = uuid4()
    secrets = ["a.b+c@example.com", "s" * 22, "sk_live_abc123", "hunter2", "1 Main St", "pre.fix"]
    message = (
        "Failed for {} at /orders/{id}/{}/ with {} and redis://:{}@cache\n"
        "DETAIL:  Failing row contains ({}).\nApi-Key {}"
    ).format(*secrets, id=order_id)
    with spans.span("work", [(order_id, "")]):
        line = formatter.format(logging.makeLogRecord({"msg": message}))

    assert [secret for secret in secrets if secret in line] == []
    if isinstance(formatter, logs.Json):
        assert json.loads(line)["order_id"] == str(order_id)
    else:
        assert f"order_id={order_id}" in line
