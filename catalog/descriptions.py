"""A description is plain text, or HTML of which only the formatting is ever shown."""

import re
from html import unescape

import nh3
from django.utils.html import linebreaks
from django.utils.safestring import SafeString, mark_safe

from catalog.models import Format

INLINE = {"a", "b", "code", "del", "em", "i", "mark", "s", "small", "strong", "sub", "sup", "u"}
BLOCKS = {"blockquote", "br", "div", "hr", "p", "pre", "dd", "dl", "dt", "li", "ol", "ul"}
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
TABLES = {"caption", "table", "tbody", "td", "tfoot", "th", "thead", "tr"}
SPANS = {"colspan", "rowspan"}

_cleaner = nh3.Cleaner(
    tags=INLINE | BLOCKS | HEADINGS | TABLES,
    clean_content_tags={"script", "style", "title", "iframe", "noscript"},
    attributes={"*": set(), "a": {"href"}, "td": SPANS, "th": SPANS},
    url_schemes={"http", "https", "mailto", "tel"},
)
# Only for what the cleaner has written, where every "<" begins a tag.
_TAG = re.compile(r'</?(\w+)(?:"[^"]*"|[^">])*>')
_TOP_HEADING = re.compile(r"(?<=<)(/?)h1(?=>)")


def sanitised(description: str, format: str) -> str:
    """In its own format."""
    return _cleaner.clean(description) if format == Format.HTML else description


def as_html(description: str, format: str) -> SafeString:
    """For a page, whose one top heading is the product's name."""
    if format == Format.HTML:
        return mark_safe(_TOP_HEADING.sub(r"\1h2", _cleaner.clean(description)))
    return mark_safe(linebreaks(description, autoescape=True) if description else "")


def as_text(description: str, format: str) -> str:
    if format != Format.HTML:
        return description
    bare = _TAG.sub(lambda tag: "" if tag[1] in INLINE else " ", _cleaner.clean(description))
    return " ".join(unescape(bare).split())
