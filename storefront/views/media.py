"""Products' images. Nothing else in the media folder is served."""

from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.cache import patch_cache_control
from django.views import static
from django.views.decorators.http import require_safe
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from catalog import contract as catalog
from shop.api.access import ApiKeyAuthentication

CACHE_SECONDS = 24 * 3600


@require_safe
def image(request: HttpRequest, name: str, size: str = "") -> HttpResponseBase:
    file = catalog.image_file(name, size)
    if not (file and (file.public or _sees_what_is_not_on_sale(request))):
        raise Http404
    response = static.serve(request, file.path.name, document_root=str(file.path.parent))
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    if size:  # which Python's own table of types may not know
        response.headers["Content-Type"] = "image/webp"
    if file.public:
        patch_cache_control(response, public=True, max_age=CACHE_SECONDS)
    else:
        patch_cache_control(response, private=True, no_cache=True)
    return response


def _sees_what_is_not_on_sale(request: HttpRequest) -> bool:
    try:
        key = ApiKeyAuthentication().authenticate(Request(request))
    except AuthenticationFailed:
        return False
    return bool(key) or (request.user.is_staff and request.user.has_perm("catalog.view_product"))
