"""A shirt in sizes and colours, a phone's photo, and an admin form as a browser holds it."""

import io

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image

from catalog.models import Product, ProductGroup
from inventory import contract as inventory
from tests.admin.staff import filled

# Nobody makes a blue L.
SHIRTS = {("S", "Red"): 0, ("M", "Red"): 9, ("L", "Red"): 9, ("S", "Blue"): 2, ("M", "Blue"): 0}


def add_shirt():
    group = ProductGroup.objects.create(handle="shirt", name="Linen shirt", description="Cool.")
    for (size, colour), units in SHIRTS.items():
        variant = Product.objects.create(
            sku=f"SH-{size}-{colour}".upper(),
            name=group.name,
            group=group,
            price=4500 if size == "L" else 4000,
            options=[["Size", size], ["Colour", colour]],
            categories=["Clothing > Tops"],
        )
        inventory.set_on_hand({variant.sku: units}, actor="tests")
    return group


def change(sku, **fields):
    product = Product.objects.get(sku=sku)
    vars(product).update(fields)
    product.save()


def photo(size=(2000, 1500), format="JPEG", mode="RGB"):
    """Taken upright, so stored on its side: the red half belongs at the top."""
    image = Image.new("RGB", size, "blue")
    image.paste("red", (0, 0, size[0] // 2, size[1]))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "SECRET phone"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (52.0, 31.0, 12.0)}
    content = io.BytesIO()
    notes = {"comment": b"SECRET note", "xmp": b"<x>SECRET place</x>"}
    image.convert(mode).save(content, format, exif=exif, **notes)
    return content.getvalue()


def upload(content=None, name="photo.jpg"):
    return SimpleUploadedFile(name, content or photo())


class Form:
    """Call it to send it, with some fields typed. `images_0_alt` means `images-0-alt`."""

    def __init__(self, client, url):
        self.client, self.url, self.fields = client, url, filled(client.get(url))

    def __call__(self, **typed):
        named = {
            name.replace("_", "-", 2 - name.endswith("FORMS")) if inline else name: value
            for name, value in typed.items()
            for inline in [name.startswith(("images_", "variants_"))]
        }
        return self.client.post(self.url, self.fields | named)


def form_of(client, row):
    return Form(client, f"/admin/catalog/{row._meta.model_name}/{row.pk}/change/")


def product_form(client, sku):
    return form_of(client, Product.objects.get(sku=sku))
