"""Django parses Content-Type before its middleware runs, so these go through the WSGI guard."""

import pytest
from django.core.wsgi import get_wsgi_application
from werkzeug.test import Client

from shop.web.media_types import without_extended_parameters

pytestmark = pytest.mark.embedded


@pytest.fixture(scope="module")
def wsgi(databases):
    return Client(without_extended_parameters(get_wsgi_application()))


@pytest.mark.parametrize("header", ["Content-Type", "Accept"])
@pytest.mark.parametrize("parameter", ["a*=nonsense''%41", "a*=idna''%FF", "a*0=1; a*=2"])
def test_a_malformed_parameter_is_ignored(wsgi, header, parameter):
    assert wsgi.get("/api/", headers={header: f"application/json; {parameter}"}).status_code == 200


@pytest.mark.parametrize(
    ("charset", "status"),
    [("UTF-8", 400), ('"utf-8"', 400), ("ISO-8859-1", 400), ("utf-7", 415), ("hex", 415)],
)
def test_only_the_usual_charsets_are_read(wsgi, charset, status):
    """The parameter is unknown, so a request that is read at all is refused by its name."""
    reply = wsgi.get("/api/?%2B2AA-=1", content_type=f"application/json; charset={charset}")
    assert reply.json["status"] == reply.status_code == status
    assert reply.json["detail"].startswith("+2AA-:") == (status == 400)
