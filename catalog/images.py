"""Which images a product or group has, and who may see them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from more_itertools import chunked

from catalog import image_files
from catalog.models import Image, Product, ProductGroup
from shop.background.trigger import task_trigger
from shop.db import bulk, clock
from shop.errors import Invalid
from shop.models import Alert

MAX_IMAGES = 50
OWNERS_AT_ONCE = 2000
STORED = (Image.State.READY, Image.State.RAW)

KEYS: dict[str, tuple[Any, str]] = {"product": (Product, "sku"), "group": (ProductGroup, "handle")}

fetcher = task_trigger("catalog.tasks.fetch_images")


@dataclass(frozen=True, slots=True)
class ImageLink:
    url: str
    alt: str | None = None  # None keeps the text that it has


Links = Mapping[str, Sequence[ImageLink]]


def address(image: Image, size: str = "") -> str:
    return f"{settings.SHOP_BASE_URL}{image_files.url(image.name, size)}"


def image_links(owner: str, keys: Collection[str]) -> dict[str, list[ImageLink]]:
    """Each product's or group's images, by the address that they came from, or else by ours."""
    owners = _owners(owner, keys)
    return {
        owners[owner_id]: [ImageLink(each.source_url or address(each), each.alt) for each in images]
        for owner_id, images in _images(owner, owners).items()
    }


@transaction.atomic(using="catalog")
def link_images(owner: str, links: Links, *, keep_uploads: bool = True) -> None:
    """Give each "product" (by SKU) or "group" (by handle) these images, in this order.

    New addresses are fetched in the background, and known ones are not fetched again. Images that
    are not listed go, unless staff uploaded them.
    """
    if any(len(listed) > MAX_IMAGES for listed in links.values()):
        raise Invalid(f"A {owner} has at most {MAX_IMAGES} images.", field="images")
    for keys in chunked(links, OWNERS_AT_ONCE):
        owners = _owners(owner, keys)
        stored, changes = _images(owner, owners), _Changes(owner, keep_uploads)
        for owner_id, key in owners.items():
            changes.compare(owner_id, stored[owner_id], links[key])
        changes.save()


class _Changes:
    def __init__(self, owner: str, keep_uploads: bool) -> None:
        self.owner, self.keep_uploads, self.now = owner, keep_uploads, clock.now()
        self.new: list[Image] = []
        self.changed: list[Image] = []
        self.gone: list[int] = []

    def compare(self, owner_id: int, stored: list[Image], links: Sequence[ImageLink]) -> None:
        known = {url: image for image in stored for url in (image.source_url, address(image))}
        listed = set()
        for position, (url, alt) in enumerate({each.url: each.alt for each in links}.items()):
            if not (image := known.get(url)):
                fields = {f"{self.owner}_id": owner_id, "position": position, "due_at": self.now}
                self.new.append(Image(source_url=url, alt=alt or "", **fields))
                continue
            listed.add(image.pk)
            if image.position != position or alt not in (None, image.alt):
                image.position, image.alt = position, image.alt if alt is None else alt
                self.changed.append(image)
        unlisted = [image for image in stored if image.pk not in listed]
        self.gone += [image.pk for image in unlisted if image.source_url or not self.keep_uploads]

    def save(self) -> None:
        Image.objects.filter(pk__in=self.gone).delete()
        bulk.update(self.changed, ["position", "alt"])
        if bulk.insert(self.new):
            transaction.on_commit(fetcher.notify, using="catalog")


def _owners(owner: str, keys: Collection[str]) -> dict[int, str]:
    model, field = KEYS[owner]
    return dict(bulk.having(model, field, keys).values_list("pk", field))


def _images(owner: str, ids: Collection[int]) -> dict[int, list[Image]]:
    found = bulk.grouped(Image, ids, by=f"{owner}_id")
    for images in found.values():
        images.sort(key=lambda each: each.position)
    return found


def replace_with_files(image: Image, name: str, files: image_files.Files) -> None:
    """The caller saves it."""
    image_files.write(name, files)
    discard(image.name)
    image.name, image.state, image.source_url, image.error = name, Image.State.READY, "", ""


def replace_from_source(image: Image) -> None:
    """The caller saves it."""
    discard(image.name)
    image.name, image.state, image.error = "", Image.State.WAITING, ""
    image.attempts, image.due_at = 0, clock.now()
    transaction.on_commit(fetcher.notify, using="catalog")


def discard(name: str) -> None:
    """Delete these files when the transaction commits, unless an image still uses them."""
    if name:
        transaction.on_commit(partial(_delete_unused, name), using="catalog")


def discard_deleted(instance: Image, **signal: Any) -> None:
    discard(instance.name)


def _delete_unused(name: str) -> None:
    if not Image.objects.filter(name=name).exists():
        image_files.delete(name)


@dataclass(frozen=True, slots=True)
class ImageFile:
    path: Path
    public: bool  # it shows something that is on sale


def image_file(name: str, size: str = "") -> ImageFile | None:
    if size and size not in image_files.SIZES:
        return None
    sold = Product.objects.filter(group=OuterRef("group"), active=True)
    images = Image.objects.filter(name=name, state__in=STORED)
    uses = list(images.values_list("state", "product__active", Exists(sold)))
    if not uses or (uses[0][0] == Image.State.RAW and not strip(name)):
        return None
    path = image_files.folder() / image_files.relative_path(name, size)
    return ImageFile(path, public=any(any(on_sale) for _, *on_sale in uses))


def strip(name: str) -> bool:
    """Remake the files of an image that was stored as uploaded. It keeps its address."""
    raw = Image.objects.filter(name=name, state=Image.State.RAW)
    try:
        _, files = image_files.render((image_files.folder() / name).read_bytes())
    except OSError:  # another host may have the file
        raw.update(due_at=clock.now() + timedelta(days=1))
        return False
    except Invalid as error:
        raw.update(state=Image.State.FAILED, error=str(error))
        Alert.about("image_failed", [f"The image {name} is not shown. {error}"])
        return False
    image_files.write(name, files)
    raw.update(state=Image.State.READY)
    discard(name)  # if it was cleared meanwhile
    return True
