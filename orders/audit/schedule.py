"""The audit that beat runs."""
