"""Coupons and loyalty points."""
