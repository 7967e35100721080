"""Nothing that the buyer typed is missing from an address, and it is in the country's order."""

import re
from dataclasses import asdict

import i18naddress
import pytest

from shop.values.addresses import Address, country_names, lines, normalize
from tests.admin.staff import login

pytestmark = pytest.mark.embedded

LATIN = {"name": "Ann", "line1": "1 High St", "line2": "Flat 2", "city": "Newtown"}
OTHER = {"name": "山田", "line1": "本町1-2", "line2": "3階", "city": "横浜市"}
YOKOHAMA = LATIN | {"city": "Yokohama", "region": "Kanagawa", "postal_code": "231-0005"}


def laid_out(country, **typed):
    return lines(asdict(normalize({"country": country, **typed})))


@pytest.mark.parametrize("typed", [LATIN, OTHER])
def test_every_country_shows_each_part_once_and_in_its_own_order(typed):
    parts = typed | {"region": "Shire", "postal_code": "90909"}
    keys = {"N": "name", "A": "line1", "C": "city", "S": "region", "Z": "postal_code"}
    for country, name in country_names().items():
        *shown, last = lines(parts | {"country": country})
        text = "\n".join(shown)
        rules = i18naddress.get_validation_rules({"country_code": country})
        layout = rules.address_latin_format if typed is LATIN else rules.address_format
        places = [text.find(parts[keys[key]]) for key in re.findall("%([NACSZ])", layout)]

        assert [text.count(part) for part in parts.values()] == [1] * 6, (country, text)
        assert places == sorted(places), (country, text)
        assert last == name


def test_a_part_that_is_left_out_leaves_no_punctuation_behind():
    for country, name in country_names().items():
        assert lines(asdict(Address(country=country))) == [name]
        assert lines(asdict(Address(country=country, region="Shire"))) == ["Shire", name]


@pytest.mark.parametrize(
    ("country", "typed", "expected"),
    [
        ("JP", YOKOHAMA, "Ann|1 High St|Flat 2|Yokohama, Kanagawa|231-0005|Japan"),
        ("JP", YOKOHAMA | OTHER, "〒231-0005|神奈川県|横浜市|本町1-2|3階|山田|Japan"),
        (
            "US",
            LATIN | {"region": "texas", "postal_code": "78701"},
            "Ann|1 High St|Flat 2|Newtown, TX 78701|United States",
        ),
        (
            "DE",
            LATIN | {"region": "Bayern", "postal_code": "80331"},
            "Ann|1 High St|Flat 2|80331 Newtown|Bayern|Germany",
        ),
        (
            "ES",
            LATIN | {"line1": "Calle Mayor Nº 1", "region": "Madrid", "postal_code": "28013"},
            "Ann|Calle Mayor Nº 1|Flat 2|28013 Newtown Madrid|Spain",
        ),
        (
            "AE",
            LATIN | {"region": "Dubai"},
            "Ann|1 High St|Flat 2|Newtown|Dubai|United Arab Emirates",
        ),
        (
            "SG",
            LATIN | {"city": "singapore", "postal_code": "546080"},
            "Ann|1 High St|Flat 2|SINGAPORE 546080|Singapore",
        ),
    ],
)
def test_an_address_reads_as_its_post_would_write_it(country, typed, expected):
    assert "|".join(laid_out(country, **typed)) == expected


def test_every_page_shows_the_same_lines_and_as_text(world, client):
    order = world.buy(address=YOKOHAMA | {"country": "JP", "name": "<b>Ann</b>"})
    staff = login(superuser=True)
    shown = [
        client.get(f"/orders/{order.id}/{order.secret}/").text,
        staff.get(f"/admin/orders/order/{order.pk}/change/").text,
        staff.get(f"/admin/shipping/shipment/{order.id}/change/").text,
        staff.get(f"/admin/shipping/shipment/{order.id}/slip/").text,
    ]

    for page in shown:
        assert "|".join(re.findall("<bdi>(.*?)</bdi>", page)) == (
            "&lt;b&gt;Ann&lt;/b&gt;|1 High St|Flat 2|Yokohama, Kanagawa|231-0005|Japan"
        )


def test_mail_has_them_too(world, mailoutbox):
    world.buy(address=YOKOHAMA | {"country": "JP"})
    (mail,) = mailoutbox

    assert "Ann\n1 High St\nFlat 2\nYokohama, Kanagawa\n231-0005\nJapan\n" in mail.body
    assert "Flat 2<br>Yokohama, Kanagawa<br>231-0005<br>Japan" in mail.alternatives[0].content
