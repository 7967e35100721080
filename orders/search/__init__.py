"""Finding orders by whatever support has to hand.

text      what is searched, and what a typed search asks of it
index     keeps that text for every order, in the background, so that placing one pays nothing
purging   rids SQLite's index of what an erasure has removed
finding   the search itself
"""

from orders.search.finding import MOST_FOUND, Found, find, identified_by
from orders.search.index import reindex
from orders.search.purging import purge

__all__ = ["MOST_FOUND", "Found", "find", "identified_by", "purge", "reindex"]
