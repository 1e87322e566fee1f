"""Says which tests were left out for want of the vectors, and refuses to leave any out in CI."""

import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from tests import vectors

# The same examples on every run, however loaded the machine is.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_sessionstart():
    if os.environ.get("CI") and not vectors.AVAILABLE:
        raise pytest.UsageError(f"CI leaves no test out, but there is no {vectors.ROOT}")


def pytest_terminal_summary(terminalreporter):
    skipped = Counter(
        (report.longrepr[2].removeprefix("Skipped: "), report.nodeid.partition("[")[0])
        for report in terminalreporter.stats.get("skipped", [])
    )
    if skipped:
        terminalreporter.section("left out")
    for (reason, test), count in sorted(skipped.items()):
        terminalreporter.line(f"{test}{f' ({count} cases)' if count > 1 else ''}: {reason}")
