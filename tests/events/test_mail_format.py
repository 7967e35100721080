"""Whatever a message says, it is written as the standards ask and reads back the same."""

from email import message_from_bytes, policy
from uuid import uuid4

import pytest

from shop.mail.sending import Mail

pytestmark = pytest.mark.embedded

LINK = f"https://shop.example/orders/{'a' * 90}/?secret=1"


def written(**parts):
    mail = Mail(uuid4(), **{"to": "a@example.com", "subject": "Hello", "text": "Hi"} | parts)
    return mail.message(policy=policy.SMTP).as_bytes()


@pytest.mark.parametrize("subject", ["Order 1", "Bestellung 1 bestätigt", "word " * 40, "é" * 200])
def test_headers_are_short_lines_of_ascii(subject):
    raw = written(subject=subject, to="a.long.name" * 5 + "@example.com")
    headers = raw.partition(b"\r\n\r\n")[0]

    assert headers.isascii()
    assert max(map(len, headers.split(b"\r\n"))) <= 78
    assert message_from_bytes(raw, policy=policy.default)["Subject"] == subject.strip()


@pytest.mark.parametrize("line", ["Grüße", "é" * 499, "é" * 500, "x" * 5000])
def test_no_line_is_longer_than_smtp_allows(line):
    raw = written(text=line, html=f"<p>{line}</p>")
    text, html = message_from_bytes(raw, policy=policy.default).iter_parts()

    assert max(map(len, raw.split(b"\r\n"))) <= 998
    assert (text.get_content().strip(), html.get_content().strip()) == (line, f"<p>{line}</p>")


def test_a_link_stays_whole_for_someone_who_reads_the_file():
    assert LINK.encode() in written(text=f"Grüße\n{LINK}")


def test_a_header_takes_no_line_break():
    with pytest.raises(ValueError, match="linefeed"):
        written(to="a@example.com\r\nBcc: b@example.com")
