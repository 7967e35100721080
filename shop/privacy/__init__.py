"""What every context needs to forget a buyer, and the traces that lie outside all contexts.

buyer       who is to be forgotten, and how to know them in a text
scrubbing   rewrites the rows that hold something of theirs
traces      deliveries, alerts, the admin's records, sessions
mail_files  mail that went to a folder
"""

from shop.privacy.buyer import ERASED, Buyer, blank
from shop.privacy.scrubbing import scrub, scrub_events

__all__ = ["ERASED", "Buyer", "blank", "scrub", "scrub_events"]
