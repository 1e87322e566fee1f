"""Stands in for the measurement of a point, so that a sweep's own work is tested in seconds.

Its argument is a folder. It notes each call there, and `fail`, `crash` and `hang` in it name the
lanes of the points that do so.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

folder, point = Path(sys.argv[1]), json.load(sys.stdin)["point"]
lanes, cores = point["config"]["lanes"], point["config"]["keccak_cores"]
with (folder / "calls").open("a") as calls:
    print(lanes, cores, os.getpid(), file=calls)


def told_to(act):
    return (folder / act).exists() and (folder / act).read_text() == str(lanes)


if told_to("crash"):
    os.kill(os.getpid(), signal.SIGKILL)
if told_to("hang"):
    time.sleep(120)
# A second core costs area and gains nothing.
reply = {
    "cycles": dict.fromkeys(point["ops"], 8000 / lanes),
    "area": {"lut": 1000 * lanes + 100 * cores, "ff": 5, "dsp": 1, "bram36": 0.5},
    "logic_delay_ns": 4.0,
    "tool": "none",
}
json.dump({"error": "it did not compile"} if told_to("fail") else reply, sys.stdout)
