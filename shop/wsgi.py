"""The WSGI application. `shop serve` runs it, behind `shop.web.front`."""

import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

from shop.web.media_types import without_extended_parameters

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")

application = wrap_wsgi_with_proxy_headers(
    without_extended_parameters(get_wsgi_application()), settings.SHOP_TRUSTED_PROXIES
)
get_resolver().check()  # imports every view now, not during the first request
