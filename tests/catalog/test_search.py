import pytest
from django.core.management import call_command

from catalog import contract as catalog
from catalog.models import Product, Tile
from tests.catalog.goods import change

NAMES = {
    "PATE": "Paté de Hígado",
    "MEN": "Men’s jacket",
    "KID": "Kid's boots",
    "CAFE": "Cafe\u0301 cup",
    "CELL": "AA battery",
    "KNIVES": "Steak knives",
    "BOX": "Gift box",
    "TEE": "T-shirt",
    "SMOR": "Smørrebrød Straße",
    "TEA": "静岡の緑茶ティーバッグ",
    "POT": "紫砂茶壶500ml",
    "RU": "Чёрный чай",
    "HI": "हिन्दी किताब",
    "E_1": "Écran",
    "AB1234-x.9": "Spare",
}
FINDS = {
    "PATE": ["higado", "HÍGADO", "hi\u0301gado", "pate, higado!"],
    "MEN": ["men's", "mens jackets", "men’s"],
    "KID": ["kid’s", "kids boot"],
    "CAFE": ["café", "cafe", "ｃａｆｅ"],
    "CELL": ["aa batteries"],
    "KNIVES": ["knife"],
    "BOX": ["boxes"],
    "TEE": ["tshirt", "t-shirts", "T shirt", "shirt"],
    "SMOR": ["smorrebrod", "strasse"],
    "TEA": ["緑茶", "静岡 ティー", "ﾊﾞｯｸﾞ", "緑"],
    "POT": ["茶壶", "壶", "500ml", "茶壶500"],
    "RU": ["ЧЕРНЫЙ", "чай"],
    "HI": ["किताब"],
    "E_1": ["écran", "e_1"],
    "AB1234-x.9": ["ab1234-X.9", "AB12", "1234", "ab1234x9"],
    "MOUSE": ["  MOUSE wireless ", "mouse,", "wirel", '"mouse"'],
    "CABLE": ["braided", "usb-c", "usbc", "usb c"],
    "HEADPHONES": ["phones"],
}


def found(search):
    return [tile.handle or tile.sku for tile in catalog.browse(search=search).tiles]


def test_search_ignores_case_accents_punctuation_and_plurals(world):
    catalog.add_products(catalog.Listing(sku, name, 1) for sku, name in NAMES.items())

    expected = {search: [sku] for sku, searches in FINDS.items() for search in searches}
    assert {search: found(search) for search in expected} == expected


def test_names_come_before_descriptions(world):
    assert found("laptop") == found("laptops") == ["STAND", "LAPTOP", "BACKPACK"]


def test_a_whole_sku_comes_before_those_that_begin_with_it(world):
    catalog.add_products(catalog.Listing(f"N-{n}", f"Nail {2000 - n}", 1) for n in range(2000))

    assert found("n-1")[0] == "N-1"


def test_what_is_typed_is_never_syntax(world):
    texts = [
        "%",
        "'",
        '"',
        "*",
        "\\",
        "(",
        "zz:*",
        "zz OR mouse",
        "NOT zz",
        "zz|mouse",
        "่ๆ๏",
        "z" * 99,
    ]

    assert [found(text) for text in texts] == [[]] * len(texts)


def test_a_group_is_found_once_by_anything_that_a_variant_on_sale_has(shirt):
    for search in ("linen", "cool", "blue shirt", "sh-l-red", "tops"):
        assert found(search) == ["shirt"]

    change("SH-L-RED", active=False)

    assert found("sh-l-red") == []


def test_markup_is_not_searched(world):
    html = '<p class="zebra">Wal<b>rus</b></p><p>tusk&amp;co</p><script>yak</script>'
    change("MOUSE", description=html, description_format="html")

    assert [found(each) for each in ("walrus tusk", "zebra", "yak", "amp co tusk")] == [
        ["MOUSE"],
        [],
        [],
        [],
    ]


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_renamed_product_is_found_only_by_its_new_name(world, in_bulk):
    if in_bulk:
        edits = {"DOCK": catalog.Edit({}, {"name": "Walrus"})}
        catalog.save_edits(edits, {}, actor="tests", summary=str)
    else:
        change("DOCK", name="Walrus")

    assert (found("walrus"), found("desk dock")) == (["DOCK"], [])
    Product.objects.get(sku="DOCK").delete()
    assert found("walrus") == []


def test_migrating_indexes_what_has_no_tile(shirt):
    Tile.objects.all().delete()
    assert found("linen") == []

    call_command("migrate", database="catalog", verbosity=0)

    assert (found("linen"), found("mouse")) == (["shirt"], ["MOUSE"])
