"""Shipments, from their creation in the saga to their delivery."""
