"""Finding orders by whatever support has to hand.

text      what is searched, and what a typed search asks of it
index     keeps that text for every order, in the background, so that placing one pays nothing
finding   the search itself
"""

from orders.search.finding import MOST_FOUND, Found, find, identified_by
from orders.search.index import reindex

__all__ = ["MOST_FOUND", "Found", "find", "identified_by", "reindex"]
