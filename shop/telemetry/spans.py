"""Spans that let one order be followed, though it travels in cohorts and batches.

An order stores the `traceparent` of the request that placed it, and each event stores its own.
Work for one of them is a child of that span. Work for many is a new trace that links to each.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType
from uuid import UUID

from django.conf import settings
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace import Link, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

tracer = trace.get_tracer("shop")
propagator = TraceContextTextMapPropagator()

# The orders that this thread is working for, each with its traceparent.
working_for: ContextVar[Mapping[UUID, str]] = ContextVar("orders", default=MappingProxyType({}))


def traceparent(order_id: UUID) -> str:
    """What to store with something new about this order. "" when nothing is being traced."""
    if not settings.SHOP_TRACES:
        return ""
    if len(orders := working_for.get()) > 1 and order_id in orders:
        return orders[order_id]
    carrier: dict[str, str] = {}
    propagator.inject(carrier)
    return carrier.get("traceparent", "")


@contextmanager
def span(
    name: str, orders: Iterable[tuple[UUID, str]], kind: SpanKind = SpanKind.CONSUMER
) -> Iterator[trace.Span]:
    """Work for these (order id, traceparent) pairs. An error is recorded by its type alone."""
    pairs = list(orders)
    token = working_for.set(dict(pairs))
    try:
        if not settings.SHOP_TRACES:
            yield trace.INVALID_SPAN
            return
        with trace.use_span(
            _start(name, pairs, kind),
            end_on_exit=True,
            record_exception=False,
            set_status_on_exception=False,
        ) as started:
            try:
                yield started
            except Exception as error:
                started.set_status(StatusCode.ERROR, type(error).__name__)
                raise
    finally:
        working_for.reset(token)


def traced[T](name: str, order_id: UUID, call: Callable[[], T]) -> Callable[[], T]:
    """A call that another thread will make to a provider, as a span in its order's trace."""
    parent = traceparent(order_id)

    def call_in_span() -> T:
        with span(name, [(order_id, parent)], SpanKind.CLIENT):
            return call()

    return call_in_span if parent else call


def _start(name: str, pairs: list[tuple[UUID, str]], kind: SpanKind) -> trace.Span:
    parents = [(str(id), propagator.extract({"traceparent": text})) for id, text in pairs]
    if len(parents) == 1:
        ((order_id, parent),) = parents
        return tracer.start_span(name, parent, kind, {"shop.order_id": order_id})
    links = [
        Link(trace.get_current_span(parent).get_span_context(), {"shop.order_id": order_id})
        for order_id, parent in parents
    ]
    return tracer.start_span(name, Context(), kind, {"shop.batch_size": len(pairs)}, links)
