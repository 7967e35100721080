from catalog import contract as catalog
from catalog.models import Product, ShippingMethod
from tests.support.faults import statements


def test_one_statement_reads_all_that_checkout_needs(world):
    options = [["Colour", "Red"], ["Size", "M"]]
    extras = {"tax_class": "reduced", "weight_grams": 180, "ships": False}
    Product.objects.create(sku="TEE", name="Tee", price=5, options=options, **extras)
    ShippingMethod.objects.create(code="a", name="A", price=1, countries=["US"], max_grams=2000)

    with statements() as seen:
        prices = catalog.price_list(["TEE"], country="US")

    assert len(seen) == 1
    assert prices.products["TEE"] == catalog.Listing("TEE", "Tee", 5, "", dict(options), **extras)
    assert list(prices.products["TEE"].options) == ["Colour", "Size"]
    assert prices.methods == (catalog.Method("a", "A", 1, None, ["US"], None, 2000),)
