import os

from shop.settings import *  # noqa: F403
from shop.settings.core import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "benchmarks.peers"]
PEER = os.environ["PEER"]
PEER_THREADS = int(os.environ["PEER_THREADS"])
SHOP_CHAINS_IN_FLIGHT = 0  # Shop's worker only relays events and sends mail
