"""The headings of WooCommerce's export, and the field that each holds."""

ATTRIBUTES = {f"attribute {n} name": f"attribute {n} value s" for n in range(1, 51)}

ENGLISH = {
    "id": "id",
    "type": "type",
    "sku": "sku",
    "name": "name",
    "active": "published",
    "visibility": "visibility in catalog",
    "summary": "short description",
    "description": "description",
    "sale starts": "date sale price starts",
    "sale ends": "date sale price ends",
    "tax status": "tax status",
    "tax_class": "tax class",
    "in stock": "in stock",
    "stock": "stock",
    "backorders": "backorders allowed",
    "sale price": "sale price",
    "price": "regular price",
    "categories": "categories",
    "images": "images",
    "group": "parent",
    "position": "position",
    **{field: field for pair in ATTRIBUTES.items() for field in pair},
}
# WooCommerce translates its headings, though not its values, and some have been reworded.
GERMAN = {
    "typ": "type",
    "artikelnummer": "sku",
    "veröffentlicht": "active",
    "sichtbarkeit im katalog": "visibility",
    "kurzbeschreibung": "summary",
    "beschreibung": "description",
    "datum an dem angebotspreis beginnt": "sale starts",
    "datum an dem angebotspreis endet": "sale ends",
    "steuerstatus": "tax status",
    "steuerklasse": "tax_class",
    "vorrätig": "in stock",
    "bestand": "stock",
    "lager": "stock",
    "lieferrückstande erlaubt": "backorders",
    "rückstände erlaubt": "backorders",
    "angebotspreis": "sale price",
    "regulärer preis": "price",
    "kategorien": "categories",
    "bilder": "images",
    "übergeordnetes produkt": "group",
    **{f"attribut {n} name": name for n, name in enumerate(ATTRIBUTES, 1)},
    **{f"attribut {n} wert e": values for n, values in enumerate(ATTRIBUTES.values(), 1)},
}
FIELDS = {heading: field for field, heading in ENGLISH.items()} | GERMAN
