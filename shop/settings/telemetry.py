"""Logs, and whether OpenTelemetry has anywhere to send traces and metrics."""

import logging

from django.core.exceptions import ImproperlyConfigured

from shop.settings.environment import env


def _word(name: str) -> str:
    """One of a fixed set, so case and surrounding spaces do not count."""
    return str(env.str(name, "")).strip().lower()


def _exports(signal: str) -> bool:
    def option(name: str) -> str:
        own, shared = f"OTEL_EXPORTER_OTLP_{signal}_{name}", f"OTEL_EXPORTER_OTLP_{name}"
        return _word(own) or _word(shared)

    exporter = _word(f"OTEL_{signal}_EXPORTER") or ("otlp" if option("ENDPOINT") else "none")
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
_format = _word("SHOP_LOG_FORMAT") or "text"
if _format not in _formatters:
    raise ImproperlyConfigured(f"SHOP_LOG_FORMAT must be text or json, not {_format!r}.")

_level = _word("SHOP_LOG_LEVEL").upper() or "WARNING"
if _level not in logging.getLevelNamesMapping():
    raise ImproperlyConfigured(f"SHOP_LOG_LEVEL must be a level such as INFO, not {_level!r}.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": _formatters,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _format}},
    "root": {"handlers": ["stderr"], "level": _level},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        "axes": {"level": "ERROR"},  # its warnings name the user and their address
    },
}
