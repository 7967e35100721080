import pytest

pytestmark = pytest.mark.embedded


@pytest.mark.parametrize(
    ("typed", "domain"),
    [
        ("straße.example", "xn--strae-oqa.example"),
        ("βόλος.example", "xn--nxasmm1c.example"),
        ("MÜNCHEN.example", "xn--mnchen-3ya.example"),
        ("☃.example", "xn--n3h.example"),
    ],
)
def test_mail_goes_to_the_very_domain_that_was_typed(world, smtp, typed, domain):
    world.buy(email=f"x@{typed}")

    assert smtp.envelopes == [[f"x@{domain}"]]


def test_a_domain_that_cannot_exist_fails_alone(world, smtp):
    for address in ("x@a\ufffd.example", "y@example.com"):
        world.place({"CABLE": 1}, email=address)
    world.run()

    assert smtp.envelopes == [["y@example.com"]]
