import json

import pytest

from litepqc.cli.main import main


class Command:
    """Runs `litepqc` in this process."""

    def __init__(self, capfd):
        self._capfd = capfd

    def __call__(self, *words, status=0):
        try:
            actual = main([str(word) for word in words])
        except SystemExit as usage_error:
            actual = usage_error.code
        self.out, self.err = self._capfd.readouterr()
        assert actual == status, self.err
        return self.out

    def json(self, *words):
        return json.loads(self(*words, "--json", "-"))

    def bench(self, *words):
        return self.json("bench", "--jobs", 1, *words)["results"]

    def error(self, *words, status=2):
        """The line that explains a failure."""
        self(*words, status=status)
        line = self.err.splitlines()[-1]
        assert line.startswith("litepqc: ") and "internal error" not in line
        return line


@pytest.fixture
def litepqc(capfd):
    return Command(capfd)
