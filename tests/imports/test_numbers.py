"""Prices and counts as spreadsheets write them."""

import pytest

pytestmark = pytest.mark.embedded


def priced(*prices, delimiter=","):
    rows = [("sku", "name", "price"), *((f"S{n}", "Mug", p) for n, p in enumerate(prices))]
    return "\n".join(delimiter.join(f'"{cell}"' for cell in row) for row in rows)


@pytest.mark.parametrize(
    ("currency", "text", "amount"),
    [
        ("USD", "19.9", 1990),
        ("USD", "19,99", 1999),
        ("USD", ".5", 50),
        ("USD", "0", 0),
        ("USD", "1.249E+03", 124900),
        ("USD", "19.9900", 1999),
        ("USD", "19.990000000000002", 1999),
        ("USD", " $ 1,234.50 ", 123450),
        ("USD", "$1,234", 123400),
        ("USD", "US$5", 500),
        ("USD", "1.234,50 USD", 123450),
        ("USD", "1 234", 123400),
        ("CAD", "$5", 500),
        ("EUR", "1\u202f234,50\xa0€", 123450),
        ("CHF", "CHF 1’234.-", 123400),
        ("INR", "₹1,23,456.00", 12345600),
        ("JPY", "1,234", 1234),
        ("JPY", "￥１，２３４", 1234),
        ("JPY", "1.234.567", 1234567),
        ("CLP", "$1.234", 1234),
        ("KWD", "1.234", 1234),
        ("KWD", "0,250", 250),
        ("KWD", "1,234.500", 1234500),
    ],
)
def test_a_price_with_one_reading_is_read(importer, settings, currency, text, amount):
    settings.SHOP_CURRENCY = currency
    importer.products(priced(text))

    assert importer.catalog()["S0"][1] == amount


@pytest.mark.parametrize(
    ("currency", "delimiter", "prices"),
    [
        ("USD", ",", ["1,234"]),
        ("USD", ",", ["1.234", "5"]),
        ("USD", ";", ["1.000"]),
        ("USD", ",", ["1,234", "1.50", "2,50"]),
        ("JPY", ",", ["1.234"]),
        ("KWD", ",", ["1,234"]),
        ("KWD", ";", ["1.234"]),
    ],
)
def test_an_ambiguous_price_is_never_guessed(importer, settings, currency, delimiter, prices):
    settings.SHOP_CURRENCY = currency
    message = importer.refusal(priced(*prices, delimiter=delimiter))

    assert f"Row 2, column price: '{prices[0]}' is ambiguous" in message
    assert "--decimal" in message


@pytest.mark.parametrize(
    ("currency", "prices", "flags", "amount"),
    [
        ("USD", ["1,234", "19.99"], [], 123400),
        ("USD", ["1.234", "19,99"], [], 123400),
        ("USD", ["1.000", "19.99"], [], 100),
        ("KWD", ["1,234", "0.500"], [], 1234000),
        ("KWD", ["1,234", "0,500"], [], 1234),
        ("KWD", ["1.234", "0,500"], [], 1234000),
        ("USD", ["1,234"], ["--decimal", "point"], 123400),
        ("KWD", ["1,234"], ["--decimal", "comma"], 1234),
    ],
)
def test_other_rows_or_the_option_settle_it(importer, settings, currency, prices, flags, amount):
    settings.SHOP_CURRENCY = currency
    importer.products(priced(*prices), *flags)

    assert importer.catalog()["S0"][1] == amount


@pytest.mark.parametrize(
    ("prices", "flags", "message"),
    [
        (["1.234", "19.99"], [], "USD has 2 decimal places"),
        (["€5"], [], "not a price in USD"),
        (["1,23,4"], [], "not a price"),
        (["12 34"], [], "not a price"),
        (["5%"], [], "not a price"),
        (["NaN"], [], "not a price"),
        (["1²"], [], "not a price"),
        (["-$5"], [], "negative"),
        (["(5.00)"], [], "negative"),
        (["1000000"], [], "from 0 to 999999.99"),
        ([""], [], "blank"),
        (["19,99"], ["--decimal", "point"], "decimal mark"),
    ],
)
def test_what_is_not_a_price_is_explained(importer, prices, flags, message):
    assert message in importer.refusal(priced(*prices), *flags)


@pytest.mark.parametrize(
    "text",
    ['sku,stock\nMOUSE,"1,200"', "sku,stock\nMOUSE,1200.0", "sku;price;stock\nMOUSE;6,50;1.200"],
)
def test_counts_may_have_separators(world, importer, text):
    importer.stock(text)

    assert world.stock("MOUSE") == (1200, 0)
