"""Orders, and the saga that takes each through checkout. Start at `checkout.py`."""
