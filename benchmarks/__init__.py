"""Measurements. docs/performance.md gives their methods and results."""
