"""What every benchmark page shares: its tables, the line on how it was made, and its place."""

import os
import platform
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from benchmarks.cohorts import CHECKOUT
from rocpanel import __version__

PAGES = CHECKOUT / "docs" / "benchmarks"
LIBRARIES = ("numpy", "numba", "scikit-learn")


def markdown_table(
    table: pd.DataFrame, formats: str | dict[str, str] = ".3f", *, index: bool = False
) -> str:
    """`formats` is one format for all floats, or one a column by name. A gap is left blank."""
    if index:
        table = table.reset_index()
    default, by_column = (formats, {}) if isinstance(formats, str) else (".3f", formats)
    columns = []
    for name, values in table.items():
        spec = by_column.get(name, default if pd.api.types.is_float_dtype(values) else "")
        cells = ["" if pd.isna(value) else format(value, spec) for value in values]
        rule = "---:" if pd.api.types.is_numeric_dtype(values) else "---"
        columns.append([cell.replace("|", r"\|") for cell in (str(name), rule, *cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def hardware_line(peers: str = "") -> str:
    """The processor and the versions. `peers` is `peer_versions()` where peers ran."""
    software = [f"Python {platform.python_version()}", f"rocpanel {__version__}"]
    software += [f"{name} {version(name)}" for name in LIBRARIES]
    listed = ", ".join(filter(None, [*software, peers]))
    return f"{_processor()}, {os.cpu_count()} cores, {platform.system()}; {listed}."


def write_page(name: str, title: str, *blocks: str, command: str = "", peers: str = "") -> Path:
    """Write docs/benchmarks/NAME.md: the title, the blocks, and the command that made it."""
    command = command or f"python -m benchmarks.{name}"
    origin = f"Written by `{command}` on {hardware_line(peers)}"
    PAGES.mkdir(parents=True, exist_ok=True)
    page = PAGES / f"{name}.md"
    text = "\n\n".join(block.strip() for block in (f"# {title}", *blocks, origin))
    page.write_text(text + "\n", encoding="utf-8")
    return page


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def target_table(rows: list[tuple[str, float, float]], spec: str, *, most: bool = False) -> str:
    """Rows of (what, measured, bound), each marked as met or missed. A bound is a least value,
    unless `most`."""
    table = pd.DataFrame(rows, columns=["target", "measured", "at most" if most else "at least"])
    met = table.iloc[:, 1] <= table.iloc[:, 2] if most else table.iloc[:, 1] >= table.iloc[:, 2]
    table["result"] = met.map({True: "met", False: "**missed**"}).where(table.iloc[:, 2].notna())
    return markdown_table(table.astype(dict.fromkeys(table.columns[1:3], float)), spec)
