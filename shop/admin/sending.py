"""Any form in the admin counts once, and says so when it comes again.

A form carries a key. Back fetches the page anew, so `once.js` leaves the key of a form that was
sent in the page's address, and the page that comes back carries that key instead of a fresh one.
"""

from collections.abc import Callable
from html import unescape
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid4, uuid5

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.crypto import salted_hmac
from django.utils.html import strip_tags

from shop.admin import receipts
from shop.admin.operations import actor
from shop.models import Receipt

KEY, SENT = "_key", "_sent"  # the hidden field, and the parameter that `once.js` adds
NOT_TYPED = {"csrfmiddlewaretoken", KEY, "_shown", "_after", "_newest", "_opened"}


class ShownOnce(TemplateResponse):
    """The result of a form, on a page that cannot be fetched again."""

    receipt: tuple[str, str]  # what a second sending is told instead, and where it is sent


def fingerprint(value: Any) -> str:
    """Keyed, since what was typed may be a password."""
    return salted_hmac(__name__, repr(value), algorithm="sha256").hexdigest()[:32]


def draft(request: HttpRequest, key: UUID, subject: str) -> Receipt:
    typed = sorted(pair for pair in request.POST.lists() if pair[0] not in NOT_TYPED)
    files = [(name, [(f.name, f.size) for f in each]) for name, each in request.FILES.lists()]
    values = fingerprint([request.path, typed, files])
    return Receipt(key=key, values=values, subject=subject or str(key), actor=actor(request))


def parse_key(text: str | None) -> UUID | None:
    try:
        return UUID(text or "")
    except ValueError:
        return None


def spent(key: UUID) -> Receipt | None:
    """What became of the form with this key, if it has been dealt with."""
    return Receipt.objects.filter(key=key).exclude(state=Receipt.State.RUNNING).last()


def key_to_open(request: HttpRequest) -> UUID:
    """A new key, unless Back has led to a form that was sent: then the page says so."""
    key = parse_key(request.GET.get(SENT))
    if key and (earlier := spent(key)):
        say_again(request, earlier)
    return key or uuid4()


def outcome(earlier: Receipt) -> str:
    if earlier.state == Receipt.State.DONE:
        return f"Already done: {earlier.message} Nothing more was changed."
    return (
        "This form was already sent, but was interrupted, so it may have taken effect. "
        "Check before you do it again."
    )


def say_again(request: HttpRequest, earlier: Receipt) -> None:
    """In place of the first sending's message, which a double click leaves unread."""
    list(messages.get_messages(request))
    done = earlier.state == Receipt.State.DONE
    messages.add_message(request, messages.INFO if done else messages.WARNING, outcome(earlier))


def once(
    request: HttpRequest, view: Callable[[], HttpResponse], *, subject: str = ""
) -> HttpResponse:
    """Run a view that redirects, or gives a `ShownOnce`, when the form has taken effect."""
    if (key := parse_key(request.POST.get(KEY))) is None:
        return view()
    return _once(request, view, draft(request, key, subject))


def once_per_page(request: HttpRequest, view: Callable[[], HttpResponse]) -> HttpResponse:
    """For Django's own forms that have no room for a key. Each page masks its CSRF token anew."""
    if not (token := request.POST.get("csrfmiddlewaretoken")):
        return view()
    return _once(request, view, draft(request, uuid5(NAMESPACE_URL, token), ""))


def _once(request: HttpRequest, view: Callable[[], HttpResponse], receipt: Receipt) -> HttpResponse:
    unread = len(_peek(request))
    try:
        with receipts.turn(receipt):
            response = view()
            said = _peek(request)[unread:]
            if all(each.level < messages.ERROR for each in said):
                _record(receipt, response, " ".join(unescape(strip_tags(str(m))) for m in said))
            return response
    except receipts.Repeated as repeat:
        say_again(request, repeat.earlier)
        return HttpResponseRedirect(repeat.earlier.location or request.path)
    except receipts.Busy as busy:
        messages.warning(request, str(busy))
        return HttpResponseRedirect(request.path)


def _record(receipt: Receipt, response: HttpResponse, said: str) -> None:
    if isinstance(response, HttpResponseRedirect):
        receipts.finish(receipt, said or "This form was sent before.", response.url)
    elif isinstance(response, ShownOnce):
        receipts.finish(receipt, *response.receipt)


def _peek(request: HttpRequest) -> list[Any]:
    storage: Any = messages.get_messages(request)
    found = list(storage)
    storage.used = False
    return found
