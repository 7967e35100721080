"""Addresses as people type them."""

import i18naddress
import pytest

from shop.values.addresses import (
    InvalidAddress,
    country_names,
    normalize,
    region_code,
    region_names,
)

pytestmark = pytest.mark.embedded


def address(country, region="", postal_code="", **fields):
    typed = {"name": "A Buyer", "line1": "1 Main St", "city": "Town"} | fields
    return normalize(typed | {"country": country, "region": region, "postal_code": postal_code})


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ((" us", " new  york ", "10001 "), ("NY", "10001")),
        (("US", "N.Y.", "100011234"), ("NY", "10001-1234")),
        (("US", "US-TX", "78701 1234"), ("TX", "78701-1234")),
        (("US", "co", "80202"), ("CO", "80202")),
        (("US", "Washington State", "98101"), ("WA", "98101")),
        (("GB", "", "sw1a1aa"), ("", "SW1A 1AA")),
        (("GB", "Kent", "m 2  5bq"), ("Kent", "M2 5BQ")),
        (("CA", "québec", "h2x-1y4"), ("QC", "H2X 1Y4")),
        (("BR", "sao paulo", "01310100"), ("SP", "01310-100")),
        (("JP", "Tokyo", "〒１００－０００１"), ("東京都", "100-0001")),
        (("JP", "Tokyo", "100ー0001"), ("東京都", "100-0001")),
        (("JP", "Tokyo", "100ｰ0001"), ("東京都", "100-0001")),
        (("US", "Washington DC", "20001"), ("DC", "20001")),
        (("US", "Washington, D.C.", "20001"), ("DC", "20001")),
        (("JP", "京都", "6008216"), ("京都府", "600-8216")),
        (("CN", "Beijing", "100096"), ("北京市", "100096")),
        (("IE", "cork", ""), ("Co. Cork", "")),
        (("NL", "", "1012ab"), ("", "1012 AB")),
        (("PL", "", "00950"), ("", "00-950")),
        (("DE", "", "D-10115"), ("", "10115")),
        (("LV", "", "1073"), ("", "LV-1073")),
        (("SA", "", "١١٥٦٤"), ("", "11564")),
    ],
)
def test_ordinary_spellings_are_accepted_and_stored_one_way(typed, stored):
    tidy = address(*typed)

    assert (tidy.region, tidy.postal_code) == stored


def test_names_in_any_script_are_kept_as_typed():
    tidy = address("JP", "東京都", "100-0001", name=" 山田　太郎 ", line1="千代田1-1", city="")

    assert (tidy.name, tidy.line1) == ("山田 太郎", "千代田1-1")


@pytest.mark.parametrize(
    ("typed", "faults"),
    [
        (("US", "", ""), {"region", "postal_code"}),
        (("US", "Narnia", "7870"), {"postal_code"}),
        (("US", "TX", "10001"), {"postal_code"}),
        (("US", "TX", "7870"), {"postal_code"}),
        (("GB", "", "SW1A 1AAXYZ"), {"postal_code"}),
        (("DE", "", "-"), {"postal_code"}),
        *[((country, "", ""), {"country"}) for country in ("", "ZZ", "XX", "ALL", "..", "é")],
    ],
)
def test_each_fault_names_its_field(typed, faults):
    with pytest.raises(InvalidAddress) as refusal:
        address(*typed)

    assert refusal.value.faults.keys() == faults


def test_every_region_is_known_by_its_own_code_and_takes_its_example_postcodes():
    refused = []
    for country in country_names():
        data = i18naddress.load_validation_data(country)
        regions = data[country].get("sub_keys", "").split("~")
        assert [region_code(country, region) for region in regions] == regions
        assert {region_code(country, name) for name in region_names(country)} == set(regions) - {""}
        if country in ("CN", "KR", "TW", "BR"):  # their files are large, and slow to read
            regions = regions[:2]
        for region in regions:
            examples = data.get(f"{country}/{region}" if region else country, {}).get("zipex", "")
            for example in filter(None, examples.split(",")):
                try:
                    address(country, region, example.partition(":")[0].lower())
                except InvalidAddress as error:
                    refused += [(country, region, example)] * ("postal_code" in error.faults)

    assert refused == []
