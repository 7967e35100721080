"""Imports that the admin starts.

Each worker process runs one at a time, in a trigger's thread, so none takes a place from the sagas.
"""

import logging
import time
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from backoffice.imports import importing
from backoffice.imports.comparing import Preview
from backoffice.imports.report import Faulty, Progress
from backoffice.imports.table import Options
from catalog.contract import uploads
from shop.background.trigger import draining, task_trigger
from shop.celery import every
from shop.db import clock
from shop.errors import Rejected, describe

logger = logging.getLogger(__name__)

SILENCE = timedelta(minutes=3)  # far longer than any stage of the largest file takes
KEPT = timedelta(days=7)

INTERRUPTED = "The work was interrupted."
UNKNOWN_OUTCOME = "The file went in whole or not at all: check it again to see which."


def _run_next() -> bool:
    if upload := uploads.claim():
        _finish(upload, *_outcome(upload))
    return bool(upload)


_worker = draining("imports", _run_next)


@every(15)
def run_imports() -> None:
    """An interrupted import is not repeated unasked: by now its counts may be out of date."""
    _worker.notify()
    for upload in uploads.silent(since=clock.now() - SILENCE):
        _finish(upload, uploads.State.FAILED, _interrupted(upload, INTERRUPTED))


@every(3600)
def prune_uploads() -> None:
    uploads.prune(before=clock.now() - KEPT)


trigger = task_trigger(run_imports.name)


def _outcome(upload: uploads.Upload) -> tuple[str, dict[str, Any]]:
    dry_run = upload.state == uploads.State.CHECKING
    try:
        plan = uploads.plan(upload.id)
        if plan is None and not dry_run:
            raise Rejected("What the preview showed is not on record, so check the file again.")
        work = importing.run(
            upload.kind,
            uploads.content(upload.id),
            source=upload.name,
            actor=upload.actor,
            options=Options(**upload.options, as_of=upload.created_at),
            dry_run=dry_run,
            progress=_reporter(upload),
            preview=None if plan is None else Preview(plan, confirmed=not dry_run),
        )
        if dry_run:
            uploads.keep_plan(upload.id, work.plan())
    except Rejected as error:
        failure: dict[str, Any] = {"error": f"{error} Nothing was imported."}
        if isinstance(error, Faulty):
            failure |= {"problems": error.problems, "headings": error.headings}
        return uploads.State.FAILED, failure
    except Exception as error:
        logger.exception("The import of upload %s failed", upload.id)
        return uploads.State.FAILED, _interrupted(upload, f"{INTERRUPTED} {describe(error)}.")
    return uploads.State.PREVIEWED if dry_run else uploads.State.DONE, asdict(work.report)


def _reporter(upload: uploads.Upload) -> Progress:
    """Progress is also the sign of life, and stops a worker that has been given up on."""
    reported = 0.0

    def report(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.5 or share == importing.SAVING:
            reported = time.monotonic()
            if not uploads.move(upload.id, leaving=upload.state, percent=int(100 * share)):
                raise Rejected(INTERRUPTED)

    return report


def _interrupted(upload: uploads.Upload, why: str) -> dict[str, Any]:
    saving = upload.state == uploads.State.IMPORTING
    return {"error": f"{why} {UNKNOWN_OUTCOME if saving else 'Nothing was imported.'}"}


def _finish(upload: uploads.Upload, state: str, report: dict[str, Any]) -> None:
    uploads.move(upload.id, leaving=upload.state, state=state, report=report)
