"""The built wheel is the whole product."""

import re
import subprocess
import sys
import tomllib

import pytest

from tests.chaos.clients import order
from tests.support.live import ROOT, LiveShop
from tests.support.servers import eventually

pytestmark = pytest.mark.embedded


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel and the example plugin in a folder. They borrow this environment's dependencies."""
    directory = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", directory, ROOT]
    subprocess.run(build, check=True)  # by way of the source distribution, so that is tested too
    (wheel,) = directory.glob("*.whl")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    install += ["--no-build-isolation", "--target", directory / "site"]
    subprocess.run([*install, wheel, ROOT / "examples" / "plugin"], check=True)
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
        shop.program = [sys.executable, str(installed / "bin" / "shop")]
        shop.start_demo()

        assert shop.settled(shop.place(order({"MOUSE": 1})))["status"] == "confirmed"
        for path in ("/", "/products/LAPTOP/", "/admin/login/", "/api/", "/api/docs/"):
            page = shop.request("GET", path, Accept="text/html")
            assets = re.findall(r'(?:href|src)="(/(?:static|media)/[^"]+)"', page.text)
            assert page.status_code == 200, path
            assert {shop.get(asset).status_code for asset in assets} == {200}, path


def with_example_plugin(installed, directory):
    shop = LiveShop(directory, PYTHONPATH=str(installed), SHOP_PLUGINS="acme", SHOP_PAYMENTS="acme")
    shop.program = [sys.executable, str(installed / "bin" / "shop")]
    return shop


def test_the_example_plugins_gateway_passes_the_published_suite(installed, tmp_path):
    report = with_example_plugin(installed, tmp_path).command("test", "acme").stderr

    assert int(re.search(r"Ran (\d+) tests", report)[1]) >= 12


def test_orders_go_through_the_example_plugin(installed, tmp_path):
    def buy(**fields):
        return shop.place(order({"PEN": 1}) | {"payment_method": "account_trusted"} | fields)

    with with_example_plugin(installed, tmp_path) as shop:
        shop.start().add_product("PEN", price="2.00", stock=5)
        post = {"name": "Post", "price": "1.00", "countries": ["US"]}
        shop.request("PUT", "/api/shipping-methods/post/", post).raise_for_status()
        trusted, throwaway = buy(), buy(email="x@throwaway.example")
        assert shop.settled(throwaway)["reason"]["code"] == "fraud_suspected"
        assert shop.settled(trusted)["status"] == "confirmed"

        asked = buy(payment_method=None)
        url = eventually(lambda: shop.get(f"/api/orders/{asked}/").json()["action_url"])
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', shop.http.get(url).text)[1]
        shop.http.post(url, {"csrfmiddlewaretoken": token})
        assert shop.settled(asked)["status"] == "confirmed"

        shop.request("POST", f"/api/orders/{trusted}/cancel/")
        eventually(lambda: shop.get(f"/api/payments/{trusted}/").json()["status"] == "refunded")
        assert shop.get(f"/api/payments/{trusted}/").json()["gateway"] == "acme"
        assert "/static/acme/acme.css" in shop.get("/").text
        assert "uppercase" in shop.get("/static/acme/acme.css").text
        assert "everything agrees" in shop.command("audit").stdout


def test_a_plugins_static_file_takes_the_place_of_shops(tmp_path):
    (folder := tmp_path / "theme" / "static" / "storefront").mkdir(parents=True)
    (folder / "shop.css").write_text("/* Ours. */")
    (tmp_path / "theme" / "__init__.py").touch()
    with LiveShop(tmp_path, PYTHONPATH=f"{ROOT}:{tmp_path}", SHOP_PLUGINS="theme") as shop:
        assert shop.start().get("/static/storefront/shop.css").text == "/* Ours. */"
