from inventory import contract as inventory
from orders.models import Order


def test_untracked_goods_are_in_stock_whatever_their_count(world, buyer):
    world.add_product("SONG", price=100, stock=0, name="Ballad")
    inventory.set_tracked({"SONG": False}, actor="tests")

    pages = [buyer.open("/", q="ballad"), buyer.open("/products/SONG/"), buyer.add("SONG", 9)]

    assert [("Sold out" in page, "Only" in page) for page in pages] == [(False, False)] * 3
    assert "In stock" in pages[1]
    buyer.check_out()
    buyer.choose("pay")
    assert Order.objects.get().status == "confirmed"
