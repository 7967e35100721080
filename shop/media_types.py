"""A guard that cannot be middleware, since Django reads Content-Type before any middleware runs."""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

# Such as `; name*=utf-8''value` (RFC 2231). Django's parser raises on a malformed one.
EXTENDED_PARAMETER = re.compile(r";\s*\w+\*[^;,]*")


def without_extended_parameters(application: WSGIApplication) -> WSGIApplication:
    """No media type that the shop reads or writes has such a parameter."""

    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        for name in ("CONTENT_TYPE", "HTTP_ACCEPT"):
            if "*" in environ.get(name, ""):
                environ[name] = EXTENDED_PARAMETER.sub("", environ[name])
        return application(environ, start_response)

    return guarded
