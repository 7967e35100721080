"""What every context shares: settings, databases, values, events and the web server."""

from shop.celery import app as celery_app

__all__ = ["celery_app"]
