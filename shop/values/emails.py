"""E-mail addresses as a mail server needs them."""

import idna


def to_ascii(address: str) -> str:
    """With its domain in Punycode, as browsers and registries write it. Raises ValueError.

    Django would apply the rules of 2003, by which straße.example is strasse.example: someone else.
    """
    mailbox, at, domain = address.rpartition("@")
    if domain.isascii():
        return address
    labels = idna.uts46_remap(domain, std3_rules=False).split(".")
    return mailbox + at + ".".join(map(_label, labels))


def spellings(address: str) -> list[str]:
    """The ways in which it may be stored, but for the case of ASCII letters. Raises ValueError."""
    mailbox, at, domain = to_ascii(address).lower().rpartition("@")
    spelt = ".".join(map(_spelt_out, domain.split(".")))
    # SQLite folds no other letters. The capital of ß is SS, which would be someone else.
    capitals = "".join(c.upper() if c.upper().lower() == c else c for c in spelt)
    return sorted({address, *(mailbox + at + each for each in (domain, spelt, capitals))})


def _spelt_out(label: str) -> str:
    return label[4:].encode().decode("punycode") if label.startswith("xn--") else label


def _label(label: str) -> str:
    return label if label.isascii() else f"xn--{label.encode('punycode').decode()}"
