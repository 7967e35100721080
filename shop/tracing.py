"""Trace context that outlives a request, by being stored with an order or an event."""

from opentelemetry import trace


def current_traceparent() -> str:
    """The W3C `traceparent` of the span in progress, or "" when nothing is being traced."""
    context = trace.get_current_span().get_span_context()
    if not context.is_valid:
        return ""
    return f"00-{context.trace_id:032x}-{context.span_id:016x}-{context.trace_flags:02x}"
