"""What `shop serve` loads. Without Redis, its process also runs the worker and beat."""

from importlib import import_module

from django.conf import settings

from shop import wsgi
from shop.background.worker import stop_like_a_worker
from shop.web.front import Front

application = Front(wsgi.application)
if settings.SHOP_REDIS_URL:
    application.on_stop = stop_like_a_worker
else:
    application.on_stop = import_module("shop.background.embedded").start()
