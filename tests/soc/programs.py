"""Small programs for the SoC without an engine."""

from pathlib import Path

from litepqc.soc.config import resolve
from litepqc.soc.firmware import build_firmware

BARE = resolve("standard", ["engine=false"])
EXERCISE = Path(__file__).with_name("exercise.c")


def build(source=EXERCISE, config=BARE, **options):
    return build_firmware(config, source, "software", library=False, **options)


def build_text(folder, text, **options):
    (folder / "main.c").write_text(text)
    return build(folder / "main.c", **options)
