"""Products as another system says they are. Fields that it leaves out keep their value."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from catalog import images
from catalog.importing import Edit, save_edits, stored_values
from shop.db.locks import patient
from shop.errors import Conflict

Wanted = Mapping[str, Mapping[str, Any]]  # fields by SKU


def sync_products(wanted: Wanted, *, actor: str) -> None:
    """All or nothing. Only what differs is written, so a nightly sync leaves no idle history."""
    try:
        _save(wanted, actor)
    except Conflict:  # another request created one of them first, so now it is an update
        _save(wanted, actor)


@patient
@transaction.atomic(using="catalog")
def _save(wanted: Wanted, actor: str) -> None:
    fields = {field for row in wanted.values() for field in row} - {"images"}
    stored = stored_values(wanted, fields)
    edits = {sku: _edit(stored.get(sku), row) for sku, row in wanted.items()}
    save_edits({sku: e for sku, e in edits.items() if e.after}, {}, actor=actor, summary=_summary)
    links = {
        sku: [images.ImageLink(**image) for image in row["images"]]
        for sku, row in wanted.items()
        if "images" in row
    }
    images.link_images("product", links, keep_uploads=False)


def _edit(stored: Mapping[str, Any] | None, row: Mapping[str, Any]) -> Edit:
    given = {field: value for field, value in row.items() if field != "images"}
    if stored is None:
        return Edit(None, given)
    return Edit({}, {field: value for field, value in given.items() if stored[field] != value})


def _summary(edit: Edit) -> str:
    what = "Added" if edit.before is None else f"Changed {', '.join(edit.after)}"
    return f"{what} through the API."
