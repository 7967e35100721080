"""WordPress stores text without its paragraph tags, and adds them when it shows it."""

import re

LINE_END = re.compile(r"(\r\n|\n)?(?<!\\)\\n")  # as WooCommerce's export spells it
MARKUP = re.compile(r"</?[a-z][^<>]*>|&#?\w+;", re.IGNORECASE)
BLOCK = re.compile(r"</?(?:p|div|[uod]l|li|h[1-6]|table|t[rdh]|blockquote|pre)\b", re.IGNORECASE)


def content(*parts: str) -> tuple[str, str]:
    """One description from these, and its format."""
    written = "\n\n".join(dict.fromkeys(part for part in parts if part))
    if not written:
        return "", "text"
    text = LINE_END.sub("\n", written).replace("\\\\n", "\\n") if "\\n" in written else written
    if not MARKUP.search(text):
        return text, "text"
    paragraphs = (each.strip() for each in text.split("\n\n"))
    return "\n".join(_paragraph(each) for each in paragraphs if each), "html"


def _paragraph(text: str) -> str:
    return text if BLOCK.search(text) else "<p>{}</p>".format(text.replace("\n", "<br>\n"))
