"""A guard that cannot be middleware, since Django reads Content-Type before any middleware runs."""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

# Such as `; name*=utf-8''value` (RFC 2231). Django's parser raises on a malformed one.
EXTENDED_PARAMETER = re.compile(r";\s*\w+\*[^;,]*")
# Django would use any of Python's codecs. Some raise, and some yield NULs and lone surrogates.
OTHER_CHARSET = re.compile(
    r';\s*charset\s*=(?!\s*"?(utf-?8|(us-)?ascii|iso-8859-1)"?\s*(;|$))', re.IGNORECASE
)
SEND_UTF_8 = (
    b'{"type": "about:blank", "title": "Unsupported Media Type", "status": 415, '
    b'"code": "unsupported_media_type", "detail": "Send the request in UTF-8."}'
)


def without_extended_parameters(application: WSGIApplication) -> WSGIApplication:
    """No media type that the shop reads or writes has one. An unusual charset is refused."""

    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        for name in ("CONTENT_TYPE", "HTTP_ACCEPT"):
            if ";" in environ.get(name, ""):
                environ[name] = EXTENDED_PARAMETER.sub("", environ[name])
        if OTHER_CHARSET.search(environ.get("CONTENT_TYPE", "")):
            headers = [("Content-Type", "application/problem+json")]
            start_response("415 Unsupported Media Type", headers)
            return [SEND_UTF_8]
        return application(environ, start_response)

    return guarded
