"""The logo and accent that staff set, on pages and in mail."""

import re
from io import BytesIO
from itertools import product

import pytest
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from shop import branding
from shop.models import Branding
from shop.values.colours import WASH, WHITE, contrast, palette
from tests.admin import staff
from tests.support.faults import databases_down, statements

PAGE = "/admin/shop/branding/1/change/"


def jpeg(size=(1200, 400)):
    content, exif = BytesIO(), Image.Exif()
    exif[0x013B] = "The Photographer"
    Image.new("RGB", size, "red").save(content, "JPEG", exif=exif)
    return SimpleUploadedFile("logo.jpg", content.getvalue())


@pytest.fixture
def save(world):
    client = staff.login("Operators")

    def save(**fields):
        page = client.get("/admin/shop/branding/", follow=True)
        return client.post(PAGE, staff.filled(page) | fields)

    return save


def linked(page, ending):
    return re.search(rf'"(/brand/[^"]+\.{ending})"', page.html)[1]


def test_pages_link_to_the_accent_and_a_cleaned_logo(save, buyer, settings):
    assert "/brand/" not in buyer.open("/").html
    assert save(accent="#FFE600", new_logo=jpeg()).status_code == 302

    page = buyer.open("/")
    css, logo = (buyer.client.get(linked(page, ending)) for ending in ("css", "png"))

    assert b"--brand: #ffe600; --on-brand: #000000;" in css.content
    assert f'alt="{settings.SHOP_NAME}" width="144" height="48"' in page.html
    assert Image.open(BytesIO(logo.content)).size == (432, 144)
    assert b"Photographer" not in logo.content
    assert "immutable" in logo["Cache-Control"]
    assert buyer.open("/brand/red.css").status == 404


def test_mail_has_them_and_its_logo_outlives_a_change(save, world, buyer):
    save(accent="#ffe600", new_logo=jpeg())
    world.buy()
    html = mail.outbox[0].alternatives[0].content
    url = re.search(r'src="(http://[^"]+\.png)"', html)[1]
    save(new_logo=jpeg((50, 50)))

    assert "background:#ffe600;color:#000000" in html
    assert Image.open(BytesIO(buyer.client.get(url).content)).size == (50, 50)


def test_a_logo_stays_until_it_is_removed(save):
    save(new_logo=jpeg())
    save(accent="#000080")
    assert branding.current().logo

    save(remove_logo="on")
    assert not branding.current().logo


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"accent": "red;}"}, "Give a colour such as"),
        ({"new_logo": SimpleUploadedFile("a.png", b"<svg/>")}, "must be JPEG, PNG"),
    ],
)
def test_what_is_no_colour_or_image_is_refused(save, fields, why):
    assert why in save(**fields).content.decode()
    assert Branding.objects.values_list("accent", flat=True).get() == "#14594a"


def test_only_those_who_may_can_change_them(save):
    assert staff.login("Warehouse", name="bob").get("/admin/shop/branding/").status_code == 403


@pytest.mark.embedded
def test_text_is_readable_with_any_accent():
    for levels in product(range(0, 256, 17), repeat=3):
        shades = palette(f"#{bytes(levels).hex()}")
        pairs = [(shades.on_accent, shades.accent), ("#59635f", shades.tint)]
        pairs += [(shades.ink, ground) for ground in (WHITE, WASH, shades.tint)]
        assert min(contrast(*pair) for pair in pairs) >= 4.5, shades
    assert round(contrast("#767676", WHITE), 2) == 4.54  # the well-known palest grey


def test_a_warm_page_asks_nothing_and_another_process_catches_up(save, world, buyer):
    save(accent="#000080")
    Branding.objects.update(accent="#800000")  # as another process would

    with statements() as run:
        assert linked(buyer.open("/"), "css") == "/brand/000080.css"
    assert not [each for each in run if "branding" in str(each)]
    world.advance(branding.FRESH_FOR.total_seconds() + 1)
    assert linked(buyer.open("/"), "css") == "/brand/800000.css"


def test_pages_keep_their_look_during_an_outage_and_error_pages_ask_no_database(save, world, buyer):
    save(accent="#000080", new_logo=jpeg())
    world.advance(60)

    with statements() as run, databases_down("default", "catalog"):
        page = buyer.open("/")
        files = [buyer.client.get(linked(page, ending)).status_code for ending in ("css", "png")]
    assert (page.status, files) == (503, [200, 200])
    assert not [each for each in run if "branding" in str(each)]
    with databases_down("default"):
        page = buyer.open("/")
    assert (page.status, linked(page, "css")) == (200, "/brand/000080.css")
