from collections.abc import Collection, Mapping
from datetime import timedelta

from django.db import models

from shop.db import bulk, clock


class Tally(models.Model):
    """One thing that counts against a limit. Not in the cache, whose loss would lift the limit."""

    counter = models.CharField(max_length=80, db_index=True)
    item = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    @classmethod
    def admit(cls, item: str, limits: Mapping[str, int], *, lasts: timedelta) -> bool:
        """Count the item on each counter, unless one is full. The same item counts once."""

        def fits(found: Mapping[str, set[str]]) -> bool:
            return all(len(found[counter] | {item}) <= most for counter, most in limits.items())

        if not fits(found := cls.items(limits)):
            return False
        cls.add(item, [counter for counter in limits if item not in found[counter]], lasts=lasts)
        return fits(cls.items(limits))  # those that came together all passed the first look

    @classmethod
    def items(cls, counters: Collection[str]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {counter: set() for counter in counters}
        for row in bulk.fetch(cls, counters, by="counter"):
            if row.expires_at > clock.now():
                found[row.counter].add(row.item)
        return found

    @classmethod
    def add(cls, item: str, counters: Collection[str], *, lasts: timedelta) -> None:
        expires_at = clock.now() + lasts
        rows = [Tally(counter=counter, item=item, expires_at=expires_at) for counter in counters]
        Tally.objects.bulk_create(rows)

    @classmethod
    def remove(cls, item: str, counters: Collection[str]) -> None:
        cls.objects.filter(counter__in=counters, item=item).delete()
