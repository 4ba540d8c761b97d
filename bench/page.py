"""Markdown tables, and their places in docs/performance.md."""
import os
import platform
import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"


def line_of(row: list[str], is_heading: bool) -> str:
    return f"| {' | '.join(row)} |\n" + ("|---" * len(row) + "|\n" if is_heading else "")


def machine(target: str) -> str:
    """For the line above the tables."""
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = names[0] if names else platform.machine()
    return f"{processor}, `{target}`, {len(os.sched_getaffinity(0))} cores"


def replace_table(section: str, table: str, hardware: str) -> None:
    """Does nothing for a section whose figures another page holds."""
    start, end = f"<!-- {section} -->\n", "<!-- end -->"
    before, found, rest = PAGE.read_text().partition(start)
    if not found:
        return
    before = re.sub("(?m)^The machine: .*", f"The machine: {hardware}.", before)
    PAGE.write_text(f"{before}{start}{table}{rest[rest.index(end):]}")
