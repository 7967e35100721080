"""Python runs this at start-up. It keeps the clock as many seconds ahead as a file says."""

import os
import threading
import time
from pathlib import Path

import time_machine

FILE = Path(os.environ["CLOCK_SKEW_FILE"])


def follow(clock, skew):
    while FILE.exists():
        wanted = float(FILE.read_text() or skew)  # empty while it is being written
        if wanted != skew:
            clock.shift(wanted - skew)
            skew = wanted
        time.sleep(0.2)


skew = float(FILE.read_text() or 0)
clock = time_machine.travel(time.time() + skew).start()
threading.Thread(target=follow, args=(clock, skew), daemon=True).start()
