"""Keeps and gives back the snapshots that the servers hold for a read."""

import logging
import os
import threading
import weakref
from collections.abc import Callable
from datetime import timedelta
from typing import Protocol

from fluss_scan import _native

_LONGEST_PAUSE = timedelta(minutes=5)


class _Leased(Protocol):
    def release(self) -> bool: ...


def release_with(owner: object, leased: _Leased) -> Callable[[], object]:
    """Releases once: when the result is called, `owner` is collected, or the program ends."""
    return weakref.finalize(owner, _release, leased, os.getpid())


def _release(leased: _Leased, process: int) -> None:
    # A forked child must not end its parent's lease.
    if process == os.getpid() and not leased.release():
        logging.getLogger("fluss_scan").warning("Some snapshots stay leased until the lease ends.")


class RenewedLease:
    """Renews a plan's lease until `end`, its own collection, or the end of the program."""

    def __init__(self, plan: _native.Plan, duration: timedelta | None) -> None:
        # One or two renewals can fail before the lease runs out.
        pause = min(duration / 4, _LONGEST_PAUSE) if duration else _LONGEST_PAUSE
        self._renewing = _Renewing(plan, pause)
        self.end = release_with(self, self._renewing)
        self._renewing.start()

    @property
    def has_ended(self) -> bool:
        return self._renewing.ended.is_set()


class _Renewing(threading.Thread):
    def __init__(self, plan: _native.Plan, pause: timedelta) -> None:
        super().__init__(name="fluss-scan lease", daemon=True)
        self.ended = threading.Event()
        self._plan = plan
        self._pause = pause

    def run(self) -> None:
        while not self.ended.wait(self._pause.total_seconds()):
            if not self._plan.renew():
                logging.getLogger("fluss_scan").warning("A snapshot's lease was not renewed.")

    def release(self) -> bool:
        self.ended.set()
        # A renewal that arrived after the release would make the lease again.
        if self.is_alive() and threading.current_thread() is not self:
            self.join()
        return self._plan.release()
