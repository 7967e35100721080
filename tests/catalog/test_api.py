import pytest

from tests.admin.staff import login
from tests.catalog.goods import change

TEE = {
    "name": "Tee",
    "price": "20.00",
    "compare_at_price": "25.00",
    "group": "shirt",
    "options": {"Material": "Wool", "Fit": "Slim"},
    "tax_class": "reduced",
    "weight_grams": 180,
    "ships": False,
    "categories": ["Clothing > Tops", "Sale"],
}


def skus(client, **filters):
    return [each["sku"] for each in client.get("/api/products/", filters).json()["results"]]


def test_a_product_keeps_every_field_and_what_was_read_can_be_sent_back(shirt, api):
    assert api.put("/api/products/TEE/", TEE).status_code == 201
    read = api.get("/api/products/TEE/").json()

    assert read.items() >= TEE.items()
    assert list(read["options"]) == ["Material", "Fit"]
    assert api.put("/api/products/TEE/", read).json() == read
    assert api.put("/api/products/TEE/", {"name": "Tee", "price": "20"}).json() == read
    assert api.put("/api/products/TEE/", TEE | {"group": None}).json()["group"] is None


def test_a_product_needs_only_a_name_and_a_price(api):
    read = api.put("/api/products/MUG/", {"name": "Mug", "price": "5"}).json()

    defaults = {"group": None, "options": {}, "compare_at_price": None, "tax_class": "standard"}
    assert read.items() >= (defaults | {"ships": True, "categories": [], "images": []}).items()


@pytest.mark.embedded
def test_a_bad_field_is_named_and_nothing_is_stored(shirt, api):
    for name, value in [
        ("group", "nope"),
        ("group", "\0"),
        ("options", ["M"]),
        ("options", {"Size": ""}),
        ("options", {"": "M"}),
        ("options", {"Size": "M", "size": "L"}),
        ("categories", "Sale"),
        ("categories", ["a>" * 9]),
        ("weight_grams", -1),
        ("tax_class", "a b"),
        ("images", ["file:///photo.png"]),
        ("images", [{"alt": "A tee"}]),
        ("description_format", "markdown"),
    ]:
        reply = api.put("/api/products/TEE/", TEE | {name: value})
        assert (reply.status_code, reply.json()["errors"][0]["field"].split(".")[0]) == (400, name)
    assert api.get("/api/products/TEE/").status_code == 404


def test_a_group_is_read_with_its_variants(shirt, api):
    read = api.get("/api/product-groups/shirt/").json()

    assert [variant["options"]["Size"] for variant in read["variants"]] == list("SMLSM")
    assert api.put("/api/product-groups/shirt/", read).json() == read
    assert api.put("/api/product-groups/hat/", {"name": "Hat"}).status_code == 201


@pytest.mark.parametrize("public", [False, True])
def test_products_are_filtered_by_group_and_category(shirt, api, client, public):
    api = client if public else api
    change("MOUSE", categories=["Clothing sale", "Thé"])
    change("CABLE", categories=["Clothing"])
    shirts = sorted(variant.sku for variant in shirt.variants.all())

    assert skus(api, group="shirt") == skus(api, category="Clothing>Tops") == shirts
    assert skus(api, category="Clothing") == ["CABLE", *shirts]
    assert skus(api, category="Thé") == ["MOUSE"]
    assert skus(api, category="Tops") == skus(api, category=">") == skus(api, group="hat") == []


def test_what_is_not_on_sale_takes_a_key_or_a_login(shirt, api_client, client):
    change("SH-L-RED", active=False)
    api_client().put("/api/product-groups/secret/", {"name": "Secret"})

    for url in ("/api/products/?active=false", "/api/products/", "/api/product-groups/"):
        assert "SH-L-RED" not in client.get(url).text
        assert "secret" not in client.get(url).text
    for url in ("/api/products/SH-L-RED/", "/api/product-groups/secret/"):
        assert client.get(url).status_code == 404
    assert len(client.get("/api/product-groups/shirt/").json()["variants"]) == 4
    for insider in (api_client("read", "reader"), login("Viewers")):
        assert skus(insider, active="false") == ["SH-L-RED"]
        assert insider.get("/api/product-groups/secret/").status_code == 200


def test_html_is_sanitised_for_callers_too(api):
    body = {"name": "A", "price": "1", "description": "<p onclick=x()>Hi<script>x()</script>"}

    assert api.put("/api/products/A/", body).json()["description"] == body["description"]
    formatted = api.put("/api/products/A/", body | {"description_format": "html"})
    assert formatted.json()["description"] == "<p>Hi</p>"


def test_a_shipping_methods_weights_cannot_cross(api):
    url, post = "/api/shipping-methods/post/", {"name": "Post", "price": "4", "countries": ["US"]}

    assert api.put(url, post | {"min_grams": 500}).json()["max_grams"] is None
    assert api.put(url, post | {"max_grams": 499}).json()["errors"][0]["field"] == "max_grams"
    assert api.put(url, post | {"max_grams": 500}).status_code == 200
