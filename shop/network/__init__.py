"""Calls to other hosts, each of which ends at a deadline."""
