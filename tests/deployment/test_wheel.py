"""The built wheel is the whole product."""

import re
import subprocess
import sys
import tomllib

import pytest

from tests.chaos.clients import order
from tests.support.live import ROOT, LiveShop

pytestmark = pytest.mark.embedded


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel in a folder of its own. It borrows this environment's dependencies."""
    directory = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", directory, ROOT]
    subprocess.run(build, check=True)  # by way of the source distribution, so that is tested too
    (wheel,) = directory.glob("*.whl")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*install, "--target", directory / "site", wheel], check=True)
    return directory / "site"


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in found if not path.name.startswith(".")}


def test_no_file_is_left_out(installed):
    """The demo alone would not show it: an editable install supplies any package that is."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for package in project["tool"]["importlinter"]["root_packages"]:
        assert files(ROOT / package) <= files(installed / package)
    assert files(ROOT / "templates") == files(installed / "shop" / "templates")


def test_the_demo_runs_outside_the_checkout_with_its_pages_and_static_files(installed, tmp_path):
    with LiveShop(tmp_path, PYTHONPATH=str(installed), SHOP_PAYMENTS="") as shop:
        shop.start_demo([sys.executable, str(installed / "bin" / "shop")])

        assert shop.settled(shop.place(order({"MOUSE": 1})))["status"] == "confirmed"
        for path in ("/", "/products/LAPTOP/", "/admin/login/", "/api/", "/api/docs/"):
            page = shop.request("GET", path, Accept="text/html")
            assets = re.findall(r'(?:href|src)="(/(?:static|media)/[^"]+)"', page.text)
            assert page.status_code == 200, path
            assert {shop.get(asset).status_code for asset in assets} == {200}, path
