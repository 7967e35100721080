from django.conf import settings
from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from shop import plugins
from shop.api.views import Missing, Root

# A page for people, whose script has parameters of its own.
reference = SpectacularSwaggerSplitView.as_view(url_name="api:schema", throttle_classes=())

api: list[URLPattern | URLResolver] = [
    path("", Root.as_view(), name="root"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", reference, name="docs"),
    *(path("", include(f"{context}.api")) for context in reversed(settings.SHOP_CONTEXTS)),
    path("", include("shop.webhooks.api")),
    re_path(r"^.+/$", Missing.as_view()),
]

urlpatterns = [
    path("api/", include((api, "api"))),
    path("admin/", admin.site.urls),
    path("payments/", include("payments.stripe.urls")),
    path("shipping/", include("shipping.urls")),
    path("sandbox/", include("payments.sandbox.urls")),
    *(path(f"plugins/{name}/", include(urls)) for name, urls in plugins.submodules("urls")),
    path("", include("storefront.urls")),
]
