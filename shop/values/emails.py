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


def _label(label: str) -> str:
    return label if label.isascii() else f"xn--{label.encode('punycode').decode()}"
