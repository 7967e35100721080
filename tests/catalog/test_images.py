import io
import re

import pytest
from PIL import Image as Pillow

from catalog import contract as catalog
from catalog import fetching, image_files
from catalog.models import Image, Product
from shop.models import Alert
from tests.admin.staff import choose, hidden, login
from tests.catalog.goods import change, photo, product_form, upload


def assert_bare_and_upright(content):
    image = Pillow.open(io.BytesIO(content))
    assert b"SECRET" not in content
    assert not image.getexif()
    assert image.height > image.width
    assert image.convert("RGB").getpixel((image.width // 2, 5))[0] > 200
    return image.size


def urls(sku="MOUSE"):
    image = Image.objects.filter(product__sku=sku).first()
    return [image_files.url(image.name, size) for size in ("", "page", "tile")]


def statuses(client, urls):
    return {client.get(url).status_code for url in urls}


@pytest.fixture
def server(receiver):
    """Has a photo at every address that ends in .jpg."""

    def answer(handler):
        body = photo((80, 60)) if handler.path.endswith(".jpg") else b"<html>"
        handler.reply(404 if "missing" in handler.path else 200, Content_Length=len(body))
        handler.wfile.write(body)

    receiver.answer = answer
    return receiver


@pytest.mark.embedded
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_an_upload_is_stripped_turned_upright_and_resized(operator, client, format):
    product_form(operator, "MOUSE")(images_0_upload=upload(photo(format=format), "x.html"))

    replies = [client.get(url) for url in urls()]

    sizes = [assert_bare_and_upright(reply.getvalue()) for reply in replies]
    assert sizes == [(1500, 2000), (1050, 1400), (420, 560)]
    assert [r["Content-Type"] for r in replies] == [f"image/{format.lower()}", *["image/webp"] * 2]
    assert replies[0]["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    ("format", "mode"),
    [("JPEG", "CMYK"), ("JPEG", "L"), ("GIF", "P"), ("PNG", "LA"), ("PNG", "1"), ("PNG", "I;16")],
)
def test_every_kind_of_pixel_is_read(format, mode):
    _, files = image_files.render(photo((80, 60), format, mode))

    assert [b"SECRET" in content for content in files.values()] == [False] * 3


def test_pages_show_the_images_in_order_with_their_alt_text(operator, buyer):
    first, second = {"images_0_upload": upload(), "images_0_alt": 'A "mouse"'}, upload()
    product_form(operator, "MOUSE")(images_TOTAL_FORMS=2, images_1_upload=second, **first)
    assert product_form(operator, "MOUSE")(price="5").status_code == 302
    _, page, tile = urls()

    assert f'src="{tile}" alt="A &quot;mouse&quot;"' in buyer.open("/").html
    shown = re.findall(
        r'id="image-\d" src="(.*?)" alt="(.*?)"', buyer.open("/products/MOUSE/").html
    )
    assert [alt for _, alt in shown] == ["A &quot;mouse&quot;", "Wireless mouse"]
    assert shown[0][0] == page


@pytest.mark.parametrize("how", ["cleared", "replaced", "with its product"])
def test_an_image_that_goes_takes_all_its_files(operator, client, media, how):
    product_form(operator, "DRIVE")(images_0_upload=upload())
    old_urls, old_files = urls("DRIVE"), media()

    if how == "with its product":
        page = f"/admin/catalog/product/{Product.objects.get(sku='DRIVE').pk}/delete/"
        operator.post(page, hidden(operator.get(page)))
    else:
        typed = {"images_0_DELETE": "on"} if how == "cleared" else {"images_0_upload": upload()}
        product_form(operator, "DRIVE")(**typed)

    assert len(old_files) == 3
    assert not set(old_files) & set(media())
    assert len(media()) == (3 if how == "replaced" else 0)
    assert statuses(client, old_urls) == {404}


@pytest.mark.embedded
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: photo() + bytes(image_files.MAX_BYTES), "must be JPEG, PNG, WebP or GIF, up to"),
        (lambda: photo((6001, 2)), "must be JPEG"),
        (lambda: photo((8, 6), "BMP"), "must be JPEG"),
        (lambda: b"<svg/>", "must be JPEG"),
        (lambda: photo()[:9000], "damaged"),
    ],
)
def test_an_image_past_a_limit_is_refused(operator, media, content, message):
    page = product_form(operator, "MOUSE")(images_0_upload=upload(content()), name="Rat")

    assert message in page.text
    assert (media(), Product.objects.get(sku="MOUSE").name) == ([], "Wireless mouse")


def test_an_image_of_what_is_not_on_sale_takes_a_key_or_a_login(operator, client, api):
    product_form(operator, "MOUSE")(images_0_upload=upload())
    change("MOUSE", active=False)

    assert statuses(client, urls()) == {404}
    assert statuses(api, urls()) == statuses(login("Warehouse"), urls()) == {200}
    assert "private" in api.get(urls()[0])["Cache-Control"]


def test_a_groups_image_is_public_while_a_variant_is_on_sale(world, shirt, server, api, buyer):
    body = {"name": "Shirt", "images": [f"{server.url}/a.jpg"]}
    api.put("/api/product-groups/shirt/", body)
    world.run()
    (tile,) = re.findall(r'src="(/media/.*?)"', buyer.open("/").html)
    assert buyer.client.get(tile).status_code == 200

    shirt.variants.update(active=False)

    assert buyer.client.get(tile).status_code == 404


@pytest.fixture
def stored_raw(world, settings):
    """As the migration leaves what 0.1.0 stored."""
    image_files.folder().mkdir(parents=True)
    (image_files.folder() / "mouse é.jpg").write_bytes(photo())
    Image.objects.create(product=Product.objects.get(sku="MOUSE"), name="mouse é.jpg", state="raw")


def test_an_earlier_releases_image_is_stripped_before_it_is_served(stored_raw, client):
    assert_bare_and_upright(client.get("/media/products/mouse é.jpg").getvalue())


def test_an_earlier_releases_image_is_stripped_unasked(world, stored_raw, media):
    world.advance(31)

    assert len([assert_bare_and_upright(path.read_bytes()) for path in media()]) == 3


def test_a_worker_without_the_file_leaves_it_to_the_web_host(world, stored_raw, client, settings):
    shared, settings.MEDIA_ROOT = settings.MEDIA_ROOT, settings.MEDIA_ROOT / "elsewhere"
    world.advance(31)
    settings.MEDIA_ROOT = shared

    assert statuses(client, urls()) == {200}


def test_an_earlier_releases_damaged_image_is_reported_and_not_served(stored_raw, client):
    (image_files.folder() / "mouse é.jpg").write_bytes(photo()[:9000])

    assert statuses(client, urls()) == {404}
    assert "mouse é.jpg is not shown. The image is damaged" in Alert.objects.get().message


def test_nothing_else_in_the_media_folder_is_served(stored_raw, client, settings):
    for name in ("private.png", "products/orphan.png"):
        (settings.MEDIA_ROOT / name).write_bytes(photo())
    names = ["private.png", "products/orphan.png", "products/..%2Fprivate.png"]
    names += [f"products/{'x' * 300}.png", "products/../mouse é.jpg.webp"]

    assert statuses(client, [f"/media/{name}" for name in names]) == {404}


def test_addresses_are_fetched_in_the_background_and_only_once(world, server, api, client, media):
    body = {"name": "A", "price": "1", "images": [{"url": f"{server.url}/a.jpg", "alt": "Front"}]}
    (waiting,) = api.put("/api/products/MOUSE/", body).json()["images"]
    api.put("/api/products/CABLE/", body)
    assert (waiting["status"], client.get("/api/products/MOUSE/").json()["images"]) == (
        "waiting",
        [],
    )

    world.run()

    read = api.get("/api/products/MOUSE/").json()
    assert_bare_and_upright(client.get(read["images"][0]["tile_url"]).getvalue())
    for again in (body, read):
        assert api.put("/api/products/MOUSE/", again).json() == read
    world.run()
    assert (len(server.posts), len(media())) == (1, 3)
    assert api.put("/api/products/MOUSE/", body | {"images": []}).json()["images"] == []
    assert statuses(client, urls("CABLE")) == {200}
    api.put("/api/products/CABLE/", body | {"images": []})
    assert media() == []


def test_a_failed_image_is_reported_and_fails_nothing_else(world, server, operator):
    links = [catalog.ImageLink(f"{server.url}/{name}") for name in ("missing.jpg", "page", "a.jpg")]
    catalog.link_images("product", {"MOUSE": links})
    world.run()

    assert [image.state for image in Image.objects.all()] == ["failed", "failed", "ready"]
    missing, page = sorted(alert.message for alert in Alert.objects.all())
    assert "Wireless mouse (MOUSE) is not shown. The server answered 404." in missing
    assert "must be JPEG" in page
    assert (
        "Failed. The server answered 404." in operator.get(product_form(operator, "MOUSE").url).text
    )

    listing = "/admin/catalog/image/"
    form = hidden(choose(operator, listing, "retry", [each.pk for each in Image.objects.all()]))
    operator.post(listing, form)
    assert [image.state for image in Image.objects.all()] == ["waiting", "waiting", "ready"]


@pytest.mark.embedded
@pytest.mark.parametrize("why", ["private", "in time", "larger than"])
def test_a_download_is_guarded_and_bounded(world, server, settings, monkeypatch, why):
    if why == "private":
        settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = False
    elif why == "in time":
        monkeypatch.setattr(fetching, "DOWNLOAD_SECONDS", 0.2)
        server.hang()
    else:
        monkeypatch.setattr(image_files, "MAX_BYTES", 100)
    catalog.link_images("product", {"MOUSE": [catalog.ImageLink(f"{server.url}/a.jpg")]})

    world.run()

    assert why in Image.objects.get(state="failed").error
    assert why != "private" or server.connections == 0


def test_a_fetch_that_was_cut_short_is_made_again_but_not_for_ever(world, server, monkeypatch):
    catalog.link_images("product", {"MOUSE": [catalog.ImageLink(f"{server.url}/a.jpg")]})
    monkeypatch.setattr(fetching, "download", lambda url, **limits: 1 / 0)
    for _ in range(fetching.MOST_ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            fetching.work()
        assert not fetching.work()
        world.clock.shift(fetching.LEASE)

    fetching.work()

    assert "interrupted 3 times" in Alert.objects.get().message


def test_linking_replaces_fetched_images_and_keeps_uploads(world, server, operator):
    product_form(operator, "MOUSE")(images_0_upload=upload())
    (uploaded,) = catalog.image_links("product", ["MOUSE"])["MOUSE"]
    old, new = (catalog.ImageLink(f"{server.url}/{name}.jpg", name) for name in ("old", "new"))

    for link in (old, new):
        catalog.link_images("product", {"MOUSE": [link]})
        world.run()

    assert catalog.image_links("product", ["MOUSE"]) == {"MOUSE": [uploaded, new]}
