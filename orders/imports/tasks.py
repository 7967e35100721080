"""Imports that the admin starts."""
