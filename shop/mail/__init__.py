"""Sending e-mail, and the digest of alerts for operators."""
