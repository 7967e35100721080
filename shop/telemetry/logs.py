"""Log lines, as text or JSON, with the order and trace ids and without secrets or buyers' data."""

import json
import logging
import re
from datetime import UTC, datetime

from opentelemetry import trace

from shop.telemetry.spans import working_for

# We log none of these on purpose, but Django logs paths, and errors quote what they choked on.
SENSITIVE = re.compile(
    r"""
      (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+   # an e-mail address
    | (?<=/orders/[0-9a-f-]{36}/)[\w-]{20,}         # the secret in a buyer's link
    | (?<=/sandbox/)sbx_\w+                         # and in the sandbox's
    | \b(sk|rk|whsec)_[\w*+/=]+ | _secret_\w+       # Stripe's keys, and webhooks'
    | (?<=Api-Key\ )\S+
    | (?<=://)[^/\s@]*:[^/\s@]+(?=@)                # a password in a URL
    | ^(DETAIL|CONTEXT):\ .*                        # PostgreSQL quoting a row
    """,
    re.VERBOSE | re.MULTILINE,
)


def redact(text: str) -> str:
    return SENSITIVE.sub("[redacted]", text)


def _ids() -> dict[str, str]:
    ids = {}
    if len(orders := working_for.get()) == 1:
        ids["order_id"] = str(next(iter(orders)))
    if (span := trace.get_current_span().get_span_context()).is_valid:
        ids |= {"trace_id": f"{span.trace_id:032x}", "span_id": f"{span.span_id:016x}"}
    return ids


class Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        ids = "".join(f" {name}={value}" for name, value in _ids().items())
        return f"{self.formatTime(record)} {record.levelname} {record.name} {record.message}{ids}"

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname,
            "logger": record.name,
            "message": redact(record.getMessage()),
        }
        if record.exc_info:
            line["exception"] = redact(self.formatException(record.exc_info))
        return json.dumps(line | _ids())
