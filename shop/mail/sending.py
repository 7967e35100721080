"""Sending a batch of e-mail over one connection, with a verdict on each message."""

import logging
import secrets
import smtplib
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.policy import default
from email.utils import parseaddr
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection
from django.core.mail.backends.base import BaseEmailBackend

from shop.db.connections import release_connections
from shop.errors import describe
from shop.events.event import Undelivered
from shop.mail.policy import ending_lines_with
from shop.values import emails

logger = logging.getLogger(__name__)

SUBSCRIBER = "email"
SERVER_FAILED = "The mail server is not taking mail."
SENDING_SECONDS = 20  # after this, a batch starts no more messages
LEASE_SECONDS = 100  # that, and the longest that logging in, a last message and goodbye may take
NOT_TRIED = Undelivered("Its batch ended before its turn.", outage=True)


class Mail(EmailMultiAlternatives):
    """The same `id` gives the same Message-ID, by which a mailbox can drop a repeat."""

    def __init__(self, id: UUID, *, to: str, subject: str, text: str, html: str = "") -> None:
        headers = {
            "Message-ID": f"<{id}@{_domain(settings.DEFAULT_FROM_EMAIL)}>",
            "Auto-Submitted": "auto-generated",
        }
        super().__init__(" ".join(subject.split()), text, to=[to], headers=headers)
        if html:
            self.attach_alternative(html, "text/html")

    def message(self, *, policy: Any = default) -> Any:
        message = super().message(policy=ending_lines_with(policy.linesep))
        if self.alternatives:
            # Left to choose a boundary, Python compiles a regular expression for each message.
            message.replace_header(
                "Content-Type", f'multipart/alternative; boundary="{secrets.token_hex(12)}"'
            )
        return message


def send(mails: Mapping[UUID, Mail]) -> dict[UUID, Undelivered]:
    """Returns those that did not go. A server that is away is an outage, and blames no message."""
    if not mails:
        return {}
    release_connections()
    try:
        connection = get_connection()
        connection.open()
    except Exception as error:
        return dict.fromkeys(mails, _outage(error))
    try:
        return _send_each(connection, mails)
    finally:
        with suppress(OSError):  # what the server has accepted is sent, however it says goodbye
            connection.close()


def _send_each(connection: BaseEmailBackend, mails: Mapping[UUID, Mail]) -> dict[UUID, Undelivered]:
    failures = dict.fromkeys(mails, NOT_TRIED)
    deadline = time.monotonic() + SENDING_SECONDS
    for id, mail in mails.items():
        try:
            mail.to = [emails.to_ascii(address) for address in mail.to]
            mail.reply_to = _usable(mail.reply_to)
            connection.send_messages([mail])
            del failures[id]
        except ValueError as error:  # an address that no header can hold
            failures[id] = Undelivered(describe(error), final=True)
        except smtplib.SMTPRecipientsRefused as error:
            final = all(code >= 500 for code, _ in error.recipients.values())
            failures[id] = Undelivered(describe(error), final=final)
        except smtplib.SMTPDataError as error:
            failures[id] = Undelivered(describe(error))
        except OSError as error:  # the sender is refused, or the connection is gone
            failures[id] = _outage(error)
            break
        if time.monotonic() > deadline:
            break
    return failures


def _usable(reply_to: Sequence[str]) -> list[str]:
    """A mail had better go without one than not at all."""
    try:
        return [emails.to_ascii(address) for address in reply_to]
    except ValueError as error:
        logger.warning("Mail goes without its Reply-To: %s", describe(error))
        return []


def _outage(error: Exception) -> Undelivered:
    logger.warning("%s %s", SERVER_FAILED, describe(error))
    return Undelivered(f"{SERVER_FAILED} {describe(error)}", outage=True)


@cache
def _domain(sender: str) -> str:
    return parseaddr(sender)[1].rpartition("@")[2]
