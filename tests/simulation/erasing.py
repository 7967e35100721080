"""Buyers who ask to be forgotten, whether or not the shop has finished with them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from orders.erasure import starting
from shop.errors import Rejected


class Erasing:
    """A part of `People`."""

    def shop_once(self):
        """Under a name of their own: a regular always has something unfinished."""
        story = self.any_story()
        name = f"passer-{len(self.stories)}-by"
        own = {"customer": f"{name}-id", "email": f"{name}@example.com", "points": 0}
        address = replace(story.purchase.address, name=name, line1="3 Side St")
        story.purchase = replace(story.purchase, address=address, **own)
        self.place(story)
        if self.chance(0.7):
            self.scheduler.spawn("warehouse", partial(self.fulfil, story))
        if self.chance(0.3):
            self.scheduler.spawn("bank disputes", partial(self.dispute, story))
        for _ in range(6):
            self.linger(5, 40)
            self.erase(story)

    def erase(self, story):
        with suppress(Rejected):
            if not story.erased:
                self.persist(partial(starting.erase, story.purchase.email.upper(), actor="owner"))
                story.erased = True
