"""A file holds a batch of mail, so one buyer's is cut out of it."""

import re
from contextlib import suppress
from email import message_from_bytes
from email.policy import default
from pathlib import Path
from shutil import copystat

from shop.mail import files
from shop.privacy.buyer import Buyer

AFTER_A_MESSAGE = re.compile(rb"(?<=\n-{79}\n)")
TO = re.compile(rb"^To:(.*(?:\n[ \t].*)*)", re.MULTILINE)


def erase(buyer: Buyer) -> None:
    """Removes the mail to them, and operators' digests that name them."""
    for path in files.written():
        with suppress(FileNotFoundError):
            messages = AFTER_A_MESSAGE.split(path.read_bytes())
            kept = [message for message in messages if not _concerns(buyer, message)]
            if len(kept) < len(messages):
                _rewrite(path, b"".join(kept))


def _concerns(buyer: Buyer, message: bytes) -> bool:
    headers = message.partition(b"\n\n")[0]
    if (to := TO.search(headers)) and buyer.addressed_in(to[1].decode(errors="replace")):
        return True
    if not to or b"multipart/" in headers:
        return False  # it is to another buyer, who may well live at the same address
    return buyer.named_in(message_from_bytes(message, policy=default).get_content())


def _rewrite(path: Path, content: bytes) -> None:
    if not content:
        path.unlink()
        return
    draft = path.with_suffix(".draft")
    draft.write_bytes(content)
    copystat(path, draft)  # so that it is pruned no later
    draft.replace(path)
