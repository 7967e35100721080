"""Checks the databases against each other and against the gateway."""

from orders.audit.sweep import audit

__all__ = ["audit"]
