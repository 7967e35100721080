"""Products and groups in bulk. Their fields include `images`, and a `group` is its handle."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import IntegrityError, connections
from more_itertools import chunked

from catalog import image_files, images
from catalog.images import KEYS, ImageLink
from catalog.models import ImportedChange, Product, ProductGroup, currency_changed
from catalog.tiles import reindexing
from shop.db import bulk, clock
from shop.delivery.pruning import delete
from shop.errors import Conflict

BATCH = 2000  # rows in memory at once, which also keeps the pauses in a transaction short


@dataclass(frozen=True, slots=True)
class Edit:
    """New values for some fields, and the values that they are meant to replace."""

    before: Mapping[str, Any] | None  # None for what does not exist yet
    after: Mapping[str, Any]


Edits = Mapping[str, Edit]


class Overtaken(Conflict):
    def __init__(self, owner: str, fields: Mapping[str, str]) -> None:
        super().__init__(f"Someone else has just changed {next(iter(fields))}.")
        self.owner = owner  # "product" or "group"
        self.fields = fields  # one that is no longer as it was, by SKU or handle


def stored_values(
    keys: Collection[str], fields: Collection[str], *, owner: str = "product"
) -> dict[str, dict[str, Any]]:
    """These fields of these products by SKU, on sale or not, or of these groups by handle."""
    _require_shop_currency()
    model, key = KEYS[owner]
    plain = [field for field in fields if field != "images"]
    paths = ["group__handle" if field == "group" else field for field in plain]
    rows = bulk.having(model, key, keys).values_list(key, *paths)
    found = {each: dict(zip(plain, values, strict=True)) for each, *values in rows}
    if "images" in fields:
        links = images.image_links(owner, found)
        for each, values in found.items():
            values["images"] = links.get(each, [])
    return found


def all_values(fields: Sequence[str]) -> Iterator[list[dict[str, Any]]]:
    """The SKU and these fields of every product, in batches, in the order of their SKUs."""
    _require_shop_currency()
    skus = (sku for (sku,) in bulk.scan(Product.objects.all(), "sku"))
    for batch in chunked(skus, BATCH):
        found = stored_values(batch, fields)
        yield [{"sku": sku} | found[sku] for sku in batch if sku in found]


def prune_history(*, before: datetime) -> None:
    """Keys rise with time, so this reads no further than the first change that it keeps."""
    old = ImportedChange.objects.filter(at__lt=before)
    kept = ImportedChange.objects.filter(at__gte=before).order_by("pk").first()
    delete(old.filter(pk__lt=kept.pk) if kept else old)


def same_images(listed: Sequence[ImageLink], stored: Sequence[ImageLink]) -> bool:
    """Whether saving these would change nothing. It never removes what staff uploaded."""
    ours, urls = settings.SHOP_BASE_URL + image_files.url(""), [link.url for link in listed]
    others = [link for link in stored if link.url in urls or not link.url.startswith(ours)]
    return [link.url for link in others] == urls and all(
        new.alt is None or new.alt.split() == (old.alt or "").split()
        for new, old in zip(listed, others, strict=True)
    )


def save_edits(
    products: Edits, groups: Edits, *, actor: str, summary: Callable[[Edit], str]
) -> None:
    """Add and change products and groups, all or nothing, each with its `summary` in the history.

    Checkout only reads the catalog, so it never waits for this.
    """
    now = connections["catalog"].ops.adapt_datetimefield_value(clock.now())
    with reindexing(products, groups):
        for owner, edits in [("group", groups), ("product", products)]:
            for keys in chunked(sorted(edits), BATCH):
                batch = {key: edits[key] for key in keys}
                _save(owner, batch)
                history = [(owner, key, str(now), actor, summary(e)) for key, e in batch.items()]
                columns = ("owner", "key", "at", "actor", "summary")
                bulk.insert_values(ImportedChange, columns, history)


def _save(owner: str, edits: Edits) -> None:
    model, key = KEYS[owner]
    known = {getattr(row, key): row for row in bulk.fetch(model, edits, by=key, lock=True)}
    _require_as_before(owner, edits, known)
    columns = _columns(edits)
    for each, row in known.items():
        vars(row).update(columns[each])
    if changed := sorted({column for each in known for column in columns[each]}):
        bulk.update(list(known.values()), changed)
    _insert(owner, [columns[each] | {key: each} for each in edits if each not in known])
    links = {each: edit.after["images"] for each, edit in edits.items() if "images" in edit.after}
    images.link_images(owner, links)


def _insert(owner: str, rows: list[dict[str, Any]]) -> None:
    """As plain values, since building a model for each row takes longer than storing it."""
    model, _ = KEYS[owner]
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    defaults = {field.attname: field.get_default() for field in fields}
    try:
        bulk.insert_values(model, list(defaults), [[*(defaults | row).values()] for row in rows])
    except IntegrityError:
        raise Conflict(f"Someone added one of these {owner}s just now. Try again.") from None


def _require_as_before(owner: str, edits: Edits, known: Collection[str]) -> None:
    fields = {field for edit in edits.values() for field in edit.before or ()}
    stored = stored_values(known, fields, owner=owner) if known else {}
    overtaken = {key: f for key, edit in edits.items() if (f := _overtaken(stored.get(key), edit))}
    if overtaken:
        raise Overtaken(owner, overtaken)


def _overtaken(stored: Mapping[str, Any] | None, edit: Edit) -> str:
    if stored is None or edit.before is None:
        return "" if stored is None and edit.before is None else "sku"
    return next((field for field, was in edit.before.items() if stored[field] != was), "")


def _columns(edits: Edits) -> dict[str, dict[str, Any]]:
    """What each edit writes in its own row."""
    handles = {edit.after.get("group") for edit in edits.values()} - {None}
    groups = bulk.having(ProductGroup, "handle", handles)
    ids: dict[str | None, int | None] = dict([(None, None), *groups.values_list("handle", "pk")])
    if gone := {key: "group" for key, edit in edits.items() if edit.after.get("group") not in ids}:
        raise Overtaken("product", gone)
    found = {key: dict(edit.after) for key, edit in edits.items()}
    for columns in found.values():
        columns.pop("images", None)
        if "group" in columns:
            columns["group_id"] = ids[columns.pop("group")]
    return found


def _require_shop_currency() -> None:
    """Every price is in one currency, so any product speaks for all."""
    stored = Product.objects.values_list("currency", flat=True).first()
    if stored not in (None, settings.SHOP_CURRENCY):
        raise Conflict(currency_changed(str(stored)))
