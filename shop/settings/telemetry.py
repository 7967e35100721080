"""Logs, and whether OpenTelemetry has anywhere to send traces and metrics."""

from django.core.exceptions import ImproperlyConfigured

from shop.settings.environment import env


def _exports(signal: str) -> bool:
    def option(name: str) -> str:
        own, shared = f"OTEL_EXPORTER_OTLP_{signal}_{name}", f"OTEL_EXPORTER_OTLP_{name}"
        return str(env.str(own, "") or env.str(shared, ""))

    exporter = env.str(f"OTEL_{signal}_EXPORTER", "") or ("otlp" if option("ENDPOINT") else "none")
    if exporter == "none" or env.bool("OTEL_SDK_DISABLED", False):
        return False
    if exporter != "otlp" or option("PROTOCOL") not in ("", "http/protobuf"):
        raise ImproperlyConfigured("Telemetry can be exported only as OTLP over http/protobuf.")
    return True


SHOP_TRACES, SHOP_METRICS = _exports("TRACES"), _exports("METRICS")

_formatters = {
    "text": {"()": "shop.telemetry.logs.Text"},
    "json": {"()": "shop.telemetry.logs.Json"},
}
_format = env.str("SHOP_LOG_FORMAT", "text").lower()
if _format not in _formatters:
    raise ImproperlyConfigured(f"SHOP_LOG_FORMAT must be text or json, not {_format!r}.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": _formatters,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _format}},
    "root": {"handlers": ["stderr"], "level": env.str("SHOP_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        "axes": {"level": "ERROR"},  # its warnings name the user and their address
    },
}
