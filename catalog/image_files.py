"""An image's files: one at full size, and a smaller copy for each use. None has any metadata.

Pillow is imported where it is used, so a process that only serves pages never loads it.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote
from uuid import uuid4

from django.conf import settings

from shop.errors import Invalid

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_MEGABYTES, MAX_SIDE = 20, 6000
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
LIMITS = f"JPEG, PNG, WebP or GIF, up to {MAX_MEGABYTES} MB and {MAX_SIDE} pixels a side."

EXTENSIONS = {"JPEG": "jpg", "PNG": "png", "WEBP": "webp", "GIF": "gif"}
SIZES = {"page": 1400, "tile": 560}  # the longest side: twice what the style sheet gives each

Files = dict[str, bytes]  # by size, with "" for the full one

_one_at_a_time = threading.Lock()  # the largest image takes up to 300 MB while it is open


def url(name: str, size: str = "") -> str:
    return f"{settings.MEDIA_URL}products/{quote(relative_path(name, size))}"


def relative_path(name: str, size: str = "") -> str:
    return f"{size}/{name}.webp" if size else name


def folder() -> Path:
    return Path(settings.MEDIA_ROOT, "products")


def render(content: bytes) -> tuple[str, Files]:
    """A new name and the files to store under it."""
    with _opened(content) as (image, format):
        return f"{uuid4().hex}.{EXTENSIONS[format]}", _files(image, format)


def small_png(content: bytes, box: tuple[int, int]) -> bytes:
    """For an image that is not a product's, and is kept elsewhere."""
    with _opened(content) as (image, _):
        image.thumbnail(box)
        return _encoded(image, "PNG", quality=100)


@contextmanager
def _opened(content: bytes) -> Iterator[tuple[Image, str]]:
    """Its bare pixels, and its format. Raises Invalid unless it is a whole image."""
    from PIL import Image, UnidentifiedImageError

    refusal = Invalid(f"The image must be {LIMITS}")
    if len(content) > MAX_BYTES:
        raise refusal
    try:
        with _one_at_a_time, Image.open(BytesIO(content), formats=list(EXTENSIONS)) as image:
            if max(image.size) > MAX_SIDE:
                raise refusal
            format = "JPEG" if image.format == "MPO" else str(image.format)  # a phone's JPEG
            yield _bare(image), format
    except UnidentifiedImageError, Image.DecompressionBombError:
        raise refusal from None
    except Invalid:
        raise
    except Exception:  # decoders raise all kinds for a file that breaks its format
        raise Invalid("The image is damaged, or only part of it arrived.") from None


def write(name: str, files: Files) -> None:
    for size, content in files.items():
        path = folder() / relative_path(name, size)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{uuid4().hex}.part")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def delete(name: str) -> None:
    for size in ("", *SIZES):
        (folder() / relative_path(name, size)).unlink(missing_ok=True)


def _bare(image: Image) -> Image:
    """Its pixels, the right way up, and the colour profile that says what they mean."""
    from PIL import ImageOps

    image.getexif()  # read now, so that odd tags are not written back when it is turned
    image.info.pop("exif", None)
    ImageOps.exif_transpose(image, in_place=True)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    if image.mode == "I;16":  # which `convert` would clip to white
        image = image.point(lambda level: level / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    bare = image.convert(mode)  # always a copy: a decoder may rely on what it left in `info`
    image.close()
    bare.info = {"icc_profile": profile} if profile else {}
    return bare


def _files(image: Image, format: str) -> Files:
    files = {"": _encoded(image, format, quality=92)}
    for size, side in SIZES.items():
        image.thumbnail((side, side))
        files[size] = _encoded(image, "WEBP", quality=82)
    return files


def _encoded(image: Image, format: str, *, quality: int) -> bytes:
    content = BytesIO()
    image.save(content, format, quality=quality, icc_profile=image.info.get("icc_profile"))
    return content.getvalue()
