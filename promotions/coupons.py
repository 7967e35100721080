"""Coupons: their terms, and the saga's pair, redeem and restore."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from uuid import UUID

from django.db.models import Count, F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from promotions.models import Coupon, Redemption, canonical
from saga import barrier
from saga.outcomes import Answers
from shop.db import bulk, clock
from shop.errors import Invalid
from shop.values.findings import Finding

DISGUISED = re.compile(r"hash:[0-9a-f]{64}")


@dataclass(frozen=True, slots=True)
class Terms:
    code: str
    percent_off: Decimal = Decimal(0)
    amount_off: int = 0
    minimum_order: int = 0
    free_shipping: bool = False


@dataclass(frozen=True, slots=True)
class Redeem:
    order_id: UUID
    code: str
    customer: str
    email: str


def terms(code: str) -> Terms:
    """Raises Invalid unless the coupon is valid now. Whether a use is left is for `redeem`."""
    now = clock.now()
    for coupon in bulk.fetch(Coupon, [canonical(code)], by="code"):
        if coupon.valid_until and coupon.valid_until < now:
            raise Invalid(_("This coupon has expired."), field="coupon")
        if coupon.valid_from and now < coupon.valid_from:
            raise Invalid(_("This coupon is not valid yet."), field="coupon")
        if coupon.active:
            percent, amount = coupon.percent_off or Decimal(0), coupon.amount_off or 0
            return Terms(coupon.code, percent, amount, coupon.minimum_order, coupon.free_shipping)
    raise Invalid(_("There is no such coupon."), field="coupon")


def require_a_use(code: str, *, email: str, besides: Collection[UUID]) -> None:
    """Raises Invalid if `redeem` would refuse it now, once these orders have given theirs back."""
    coupon = Coupon.objects.get(code=canonical(code))
    done = Redemption.objects.filter(code=coupon.code, state=Redemption.State.DONE)
    if (most := coupon.max_uses) is not None and coupon.uses >= most:
        returning = done.filter(order_id__in=besides).count()
        if coupon.uses - returning >= most:
            raise Invalid(_("This coupon has been used up."), field="coupon")
    if (most := coupon.max_uses_per_customer) is not None and email:
        known_as = [email.lower(), disguised(email.lower())]
        theirs = done.filter(email__in=known_as).exclude(order_id__in=besides)
        if theirs.count() >= most:
            raise Invalid(_("You have already used this coupon."), field="coupon")


def add_coupons(new: Sequence[Terms]) -> None:
    """A code that exists is left as it is."""
    coupons = [
        Coupon(
            code=canonical(each.code),
            percent_off=each.percent_off or None,
            amount_off=each.amount_off or None,
            minimum_order=each.minimum_order,
            free_shipping=each.free_shipping,
        )
        for each in new
    ]
    Coupon.objects.bulk_create(coupons, ignore_conflicts=True)


def redeem(commands: Sequence[Redeem]) -> Answers:
    drafts = [
        Redemption(order_id=c.order_id, code=c.code, customer=c.customer, email=c.email.lower())
        for c in commands
    ]
    return barrier.do(drafts, _use)


def restore(order_ids: Sequence[UUID]) -> Answers:
    return barrier.undo(Redemption, order_ids, _unuse, detail="Coupon restored.")


def audit() -> Iterator[Finding]:
    """Each coupon whose count of uses is not its number of redemptions."""
    done = Redemption.objects.filter(code=OuterRef("code"), state=Redemption.State.DONE)
    redeemed = Coalesce(Subquery(done.values("code").annotate(n=Count("*")).values("n")), 0)
    miscounted = Coupon.objects.annotate(redeemed=redeemed).exclude(uses=F("redeemed"))
    for coupon in miscounted.order_by("code"):
        message = f"counts {coupon.uses} uses, but has {coupon.redeemed} redemptions"
        yield Finding(message, subject=f"Coupon {coupon.code}")


def disguised(identity: str) -> str:
    """What an erased buyer's id or e-mail becomes: enough to know it again, and no more."""
    if not identity or DISGUISED.fullmatch(identity):
        return identity
    return f"hash:{salted_hmac('promotions.buyer', identity, algorithm='sha256').hexdigest()}"


def _lock(redemptions: Sequence[Redemption]) -> dict[str, Coupon]:
    codes = {redemption.code for redemption in redemptions}
    return {coupon.code: coupon for coupon in bulk.fetch(Coupon, codes, by="code", lock=True)}


def _use(redemptions: list[Redemption]) -> None:
    coupons = _lock(redemptions)
    used = _uses_by_buyer(redemptions, coupons)
    for redemption in redemptions:
        coupon = coupons.get(redemption.code)
        if coupon is None or (coupon.max_uses is not None and coupon.uses >= coupon.max_uses):
            redemption.refuse("coupon_refused", f"The coupon {redemption.code} has no uses left.")
        elif (limit := coupon.max_uses_per_customer) is not None and any(
            used[buyer] >= limit for buyer in _identities(redemption)
        ):
            redemption.refuse("coupon_refused", f"This customer has used {coupon.code} already.")
        else:
            coupon.uses += 1
            used.update(_identities(redemption))
            redemption.accept(f"Coupon {coupon.code} redeemed.")
    bulk.update(list(coupons.values()), ["uses"])


def _uses_by_buyer(
    redemptions: Sequence[Redemption], coupons: dict[str, Coupon]
) -> Counter[tuple[str, str, str]]:
    def either_way(identities: set[str]) -> set[str]:
        return {*identities, *map(disguised, identities)} - {""}

    earlier = Redemption.objects.filter(
        Q(customer__in=either_way({r.customer for r in redemptions}))
        | Q(email__in=either_way({r.email for r in redemptions})),
        code__in=[code for code, each in coupons.items() if each.max_uses_per_customer is not None],
        state=Redemption.State.DONE,
    )
    return Counter(buyer for redemption in earlier for buyer in _identities(redemption))


def _identities(redemption: Redemption) -> list[tuple[str, str, str]]:
    known = {"customer": redemption.customer, "email": redemption.email}
    return [(redemption.code, kind, disguised(value)) for kind, value in known.items() if value]


def _unuse(redemptions: list[Redemption]) -> None:
    coupons = _lock(redemptions)
    for redemption in redemptions:
        coupons[redemption.code].uses -= 1
    bulk.update(list(coupons.values()), ["uses"])
