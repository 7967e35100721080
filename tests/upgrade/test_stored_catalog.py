"""Products and photos that 0.1.0 stored."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import requests

from tests.catalog.goods import photo
from tests.support.live import LiveShop

pytestmark = pytest.mark.embedded


def test_products_are_found_and_their_photos_lose_their_metadata(tmp_path):
    photos = tmp_path / "data" / "media" / "products"
    photos.mkdir(parents=True)
    for name in ("mouse.jpg", "cleared.jpg"):
        (photos / name).write_bytes(photo())
    with closing(sqlite3.connect(tmp_path / "data" / "catalog.sqlite3")) as database:
        database.executescript((Path(__file__).parent / "0.1.0" / "catalog.sql").read_text())
        database.executescript(
            "UPDATE catalog_product SET image = 'products/mouse.jpg', description = 'A <b> mouse' "
            "WHERE sku = 'MOUSE'"
        )

    with LiveShop(tmp_path) as shop, requests.Session() as visitor:
        shop.start()
        visitor.trust_env = False
        served = visitor.get(f"{shop.url}/media/products/mouse.jpg")
        assert "/media/products/tile/mouse.jpg.webp" in shop.get("/?q=wireless").text
        assert "A &lt;b&gt; mouse" in shop.get("/products/MOUSE/").text

    assert served.status_code == 200
    assert served.content.startswith(b"\xff\xd8")
    assert b"SECRET" not in served.content + (photos / "mouse.jpg").read_bytes()
    assert not (photos / "cleared.jpg").exists()
