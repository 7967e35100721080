"""Django's SMTP backend, made to give up on a server whose replies never end."""

import smtplib
from collections.abc import Sequence

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends import smtp

from shop.network import deadline

ROUND_TRIPS = 3  # how many of EMAIL_TIMEOUT it may take to log in, or to send one message


class _Client(smtplib.SMTP):
    def getreply(self) -> tuple[int, bytes]:
        if self.sock and not self.file:
            self.file = deadline.reader(self.sock)
        with deadline.within(self.timeout):
            return super().getreply()


class _SecureClient(_Client, smtplib.SMTP_SSL):
    pass


class EmailBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _SecureClient if self.use_ssl else _Client

    def open(self) -> bool | None:
        if self.connection:
            return False
        with deadline.within(ROUND_TRIPS * settings.EMAIL_TIMEOUT):
            return deadline.call(super().open)  # it looks up two names

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        with deadline.within(ROUND_TRIPS * settings.EMAIL_TIMEOUT):
            return super().send_messages(email_messages)
