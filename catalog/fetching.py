"""Fetching images from their addresses. One that fails is reported, and holds up nothing."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet

from catalog import image_files, images
from catalog.models import Image
from shop.db import clock
from shop.db.connections import release_connections
from shop.errors import Invalid
from shop.models import Alert
from shop.network.http import DownloadFailed, download

AT_ONCE = 4
DOWNLOAD_SECONDS = 20
LEASE = timedelta(minutes=2)
MOST_ATTEMPTS = 3  # an image that outlives this many leases may be what ends the worker


def work() -> bool:
    """Deal with a few images. False if none was due."""
    due = Image.objects.filter(due_at__lte=clock.now()).order_by("due_at")
    if raw := due.filter(state=Image.State.RAW).first():
        images.strip(raw.name)
        return True
    waiting = due.filter(state=Image.State.WAITING)
    candidates = dict(waiting.values_list("source_url", "attempts")[:AT_ONCE])
    claimed = {url: attempts for url, attempts in candidates.items() if _claim(waiting, url)}
    release_connections()
    with ThreadPoolExecutor(AT_ONCE) as threads:
        for url, outcome in zip(claimed, threads.map(_fetch, claimed.items()), strict=True):
            _record(url, outcome)
            release_connections()
    return bool(candidates)


def retry(failed: QuerySet[Image]) -> int:
    """How many will be tried again: from their address, or else from their stored file."""
    failed = failed.filter(state=Image.State.FAILED)
    afresh = {"error": "", "attempts": 0, "due_at": clock.now()}
    count = failed.filter(source_url="").update(state=Image.State.RAW, **afresh)
    count += failed.update(state=Image.State.WAITING, **afresh)
    transaction.on_commit(images.fetcher.notify, using="catalog")
    return count


def _claim(waiting: QuerySet[Image], url: str) -> bool:
    """Every image from this address, so that it is fetched once for all of them."""
    sharing = waiting.filter(source_url=url)
    return bool(sharing.update(due_at=clock.now() + LEASE, attempts=F("attempts") + 1))


def _fetch(claimed: tuple[str, int]) -> tuple[str, image_files.Files] | str:
    """A name and its files, or why there are none."""
    url, attempts = claimed
    if attempts >= MOST_ATTEMPTS:
        return f"Fetching it was interrupted {attempts} times."
    try:
        content = download(url, seconds=DOWNLOAD_SECONDS, most_bytes=image_files.MAX_BYTES)
        return image_files.render(content)
    except (DownloadFailed, Invalid) as error:
        return str(error)


def _record(url: str, outcome: tuple[str, image_files.Files] | str) -> None:
    sharing = Image.objects.filter(source_url=url)
    waiting = sharing.filter(state=Image.State.WAITING)
    if isinstance(outcome, str):
        if waiting.update(state=Image.State.FAILED, error=outcome):
            _report(sharing)
        return
    name, files = outcome
    image_files.write(name, files)
    waiting.update(state=Image.State.READY, name=name)
    images.discard(name)  # if they were all removed meanwhile


def _report(sharing: QuerySet[Image]) -> None:
    if image := sharing.filter(state=Image.State.FAILED).last():
        what = f"The image {image.source_url} of {image.product or image.group}"
        Alert.about("image_failed", [f"{what} is not shown. {image.error}"])
