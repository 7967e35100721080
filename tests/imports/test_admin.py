"""Upload, preview, confirm, result: the web process stores the file and a worker reads it."""

import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from backoffice.imports import tasks
from backoffice.imports.products import ProductImport
from catalog.models import Product, Upload, UploadContent
from inventory.models import Movement

START = "/admin/catalog/upload/"
FILE = b"sku,name,price,stock\n007,<b>Mug</b>,4.50,12\nMOUSE,Wireless mouse,700,3\n"


def staff(*codenames):
    user = User.objects.create(username=f"ann{User.objects.count()}", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def ann(world):
    return staff("add_product", "change_product", "adjust_stock")


def upload(client, content=FILE, kind="products"):
    return client.post(START, {"kind": kind, "file": SimpleUploadedFile("spring.csv", content)})


def test_nothing_changes_until_the_preview_is_confirmed(world, ann):
    page = upload(ann).url
    waiting = ann.get(page)
    assert "<progress" in waiting.text
    assert waiting["Refresh"] == "1"

    world.run()
    preview = ann.get(page)
    assert "1 to create, 1 to update, 0 unchanged" in preview.text
    assert "&lt;b&gt;Mug" in preview.text
    assert "Refresh" not in preview
    assert ann.get(f"{page}confirm/").status_code == 405
    assert not Product.objects.filter(sku="007").exists()

    ann.post(f"{page}confirm/")
    world.run()
    assert "1 created, 1 updated, 0 unchanged" in ann.get(page).text
    assert Product.objects.get(sku="007").price == 450


def test_the_same_upload_serves_for_its_stock(world, importer, ann):
    importer.products(FILE)
    page = upload(ann).url
    world.run()
    assert "Preview this file's stock" in ann.get(page).text

    page = ann.post(page, {"kind": "stock"}).url
    world.run()
    ann.post(f"{page}confirm/")
    world.run()
    movement = Movement.objects.get(sku="007")
    assert (movement.available, movement.actor) == (12, "staff:ann0")


def test_confirming_again_does_not_import_again(world, ann):
    page = upload(ann, b"sku,stock\nMOUSE,9", "stock").url
    world.run()
    ann.post(f"{page}confirm/")
    world.run()
    world.add_product("MOUSE", price=1, stock=4)

    assert "Already done" in ann.post(f"{page}confirm/", follow=True).text
    world.run()
    assert world.stock("MOUSE") == (4, 0)


def test_a_confirmed_file_is_checked_against_the_orders_placed_since(world, ann):
    page = upload(ann, b"sku,stock\nMOUSE,1", "stock").url
    world.run()
    world.buy({"MOUSE": 2})
    ann.post(f"{page}confirm/")
    world.run()

    assert "2 of them reserved" in ann.get(page).text
    assert world.stock("MOUSE") == (3, 2)


def test_a_refused_file_cannot_be_confirmed_but_can_be_read_another_way(world, ann):
    page = upload(ann, "sku,name,price\nA,Café,1".encode("cp1252")).url
    world.run()
    ann.post(f"{page}confirm/")
    assert "Line 2 is not UTF-8" in ann.get(page).text

    page = ann.post(page, {"kind": "products", "encoding": "cp1252"}).url
    world.run()
    assert "Café" in ann.get(page).text


def test_a_lost_message_only_delays_the_work(world, ann):
    page = upload(ann).url
    world.queue.clear()
    world.advance(1)

    assert "1 to create" in ann.get(page).text


def test_a_worker_that_was_given_up_on_saves_nothing(world, ann, monkeypatch):
    page = upload(ann).url
    world.run()

    def frozen(self, progress, check=ProductImport.check):
        check(self, progress)
        world.clock.shift(2 * tasks.SILENCE)
        tasks.run_imports()

    monkeypatch.setattr(ProductImport, "check", frozen)
    ann.post(f"{page}confirm/")
    world.run()

    assert "interrupted" in ann.get(page).text
    assert not Product.objects.filter(sku="007").exists()


def test_old_uploads_are_deleted(world, ann):
    upload(ann)
    world.clock.shift(1.1 * tasks.KEPT)
    upload(ann)
    tasks.prune_uploads()

    assert (Upload.objects.count(), UploadContent.objects.count()) == (1, 1)


def test_a_file_past_the_limit_is_not_stored(ann, monkeypatch):
    monkeypatch.setattr("backoffice.imports.forms.MAX_BYTES", len(FILE) - 1)

    assert "larger than the limit" in upload(ann).text
    assert not Upload.objects.exists()


@pytest.mark.parametrize("codenames", [["adjust_stock"], ["change_product"]])
def test_importing_products_needs_the_right_to_add_and_change_them(world, ann, codenames):
    page, other = upload(ann).url, staff(*codenames)
    world.run()

    assert upload(other).status_code == 200
    assert Upload.objects.count() == 1
    assert other.get(page).status_code == other.post(f"{page}confirm/").status_code == 403


def test_importing_stock_needs_the_right_to_adjust_it(world):
    upload(staff("add_product", "change_product"), kind="stock")

    assert not Upload.objects.exists()


def test_the_menu_and_the_export_show_only_what_the_user_may_see(world, ann):
    def header(client):
        return b"".join(client.get(f"{START}export.csv")).splitlines()[0]

    assert START in ann.get("/admin/catalog/").text
    assert START in staff("adjust_stock").get("/admin/catalog/").text
    assert START not in staff("view_order").get("/admin/").text
    assert b'"stock"' in header(ann)
    assert header(staff("view_product")) == header(ann).replace(b'"stock",', b"").replace(
        b'"tracked",', b""
    )
    assert staff().get(START).status_code == staff().get(f"{START}export.csv").status_code == 403
    assert Client().get(f"{START}export.csv").status_code == 302
