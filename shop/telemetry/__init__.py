"""Traces, metrics and logs. Until an OTEL_ variable names an exporter, the SDK is not imported."""
