"""How a message is written. Python's default policy takes five times as long, parsing headers."""

from email.contentmanager import ContentManager, raw_data_manager
from email.message import Message
from email.policy import EmailPolicy
from functools import cache
from typing import Any

LONGEST_HEADER, LONGEST_LINE = 78, 998  # the first is advice, and the second is SMTP's limit


class PlainHeaders(EmailPolicy):
    """A header that needs neither encoding nor folding is left as it is."""

    def header_store_parse(self, name: str, value: Any) -> tuple[str, Any]:
        return (name, value) if _is_plain(value) else super().header_store_parse(name, value)

    def header_fetch_parse(self, name: str, value: str) -> Any:
        return value if _is_plain(value) else super().header_fetch_parse(name, value)

    def header_max_count(self, name: str) -> None:
        """Looking one up makes a class."""


@cache
def ending_lines_with(linesep: str) -> PlainHeaders:
    contents = ContentManager()
    contents.add_set_handler(str, _set_text)
    return PlainHeaders(linesep=linesep, content_manager=contents)


def _is_plain(value: object) -> bool:
    text = isinstance(value, str) and value
    return bool(text and len(text) < LONGEST_HEADER and text.isascii() and text.isprintable())


def _set_text(message: Message, text: str, **options: Any) -> None:
    """Unencoded where it may be, so that mail in a file can be read and its links followed."""
    fits = all(len(line) <= LONGEST_LINE for line in text.encode().splitlines())
    encoding = "8bit" if fits else "quoted-printable"
    raw_data_manager.set_content(message, text, cte=encoding, **options)
