"""Marked blocks in Markdown pages."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from litepqc.soc.errors import LitePQCError

# The body cannot run over another marker, so a lost end marker never swallows prose.
_BLOCK = re.compile(
    r"(<!-- figure: (?P<name>[\w-]+) -->\n)(?:(?!<!-- figure: ).)*?(<!-- end figure -->)", re.DOTALL
)


def rewrite(pages: Iterable[Path], blocks: Mapping[str, str]) -> list[Path]:
    """Replace the named blocks wherever they stand, and return the pages that changed."""
    missing = set(blocks)

    def fill(match: re.Match[str]) -> str:
        if match["name"] not in blocks:
            return match[0]
        missing.discard(match["name"])
        return f"{match[1]}{blocks[match['name']].strip()}\n{match[3]}"

    changed = []
    for page in pages:
        old = page.read_text(encoding="utf-8")
        new = _BLOCK.sub(fill, old)
        if new != old:
            page.write_text(new, encoding="utf-8")
            changed.append(page)
    if missing:
        raise LitePQCError(f"no page has a complete block named {', '.join(sorted(missing))}")
    return changed
