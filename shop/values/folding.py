"""Text without the differences that someone who searches for it would not type."""

import re
import unicodedata

ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f\u00ad'`\u2018\u2019\u02bc]")
# Letters that Unicode does not take apart, though people type them without their stroke.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "\u00b4": None, "™": None}
)
# Thai, Lao, Khmer, kana, Han and Hangul: no space says where a word ends.
UNSPACED = "\u0e01-\u0eff\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"


def fold(text: str) -> str:
    """Without case, accents or apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "")
    text = unicodedata.normalize("NFKD", text.casefold().translate(PLAIN_LETTERS))
    return unicodedata.normalize("NFC", ACCENTS_AND_APOSTROPHES.sub("", text.casefold()))
