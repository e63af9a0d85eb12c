#!/usr/bin/env python3
"""Redraw the table of rates in docs/performance.md from the JSON that propagators_benchmark writes."""

import argparse
import json
import pathlib
import re
from typing import Any

PAGE = pathlib.Path(__file__).resolve().parents[1] / "docs" / "performance.md"
MARKED = re.compile(r"(?<=<!-- rates -->\n).*(?=<!-- end of rates -->)", re.DOTALL)
PASSES = ("forward", "tangent", "gradient", "hessian")


def table(results: list[dict[str, Any]]) -> str:
    rows = {row["name"].removesuffix("/real_time"): row for row in results}
    devices = [device for device in ("cuda", "cpu") if f"{device}/copy" in rows]

    def rate(device: str, name: str) -> str:
        return f"{rows[f'{device}/{name}']['Gcell/s']:.3g}" if f"{device}/{name}" in rows else ""

    def line(*cells: str) -> str:
        return f"| {' | '.join(cells)} |\n"

    names = list(dict.fromkeys(name.split("/", 1)[1] for name in rows if not name.endswith("/copy")))
    headings = [f"{device} {each}" for device in devices for each in PASSES]
    text = line("grid/order/precision", *headings) + line(*["---"] * (len(headings) + 1))
    for grid in dict.fromkeys(name.rsplit("/", 1)[0] for name in names):
        text += line(grid, *(rate(device, f"{grid}/{each}") for device in devices for each in PASSES))
    text += "\n" + line("other cases", *devices) + line(*["---"] * (len(devices) + 1))
    text += "".join(line(name, *(rate(device, name) for device in devices)) for name in names if "," in name)
    return text + line("a copy, in GB/s", *(f"{rows[f'{device}/copy']['GB/s']:.0f}" for device in devices))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=pathlib.Path, nargs="+")
    rates = table(
        [row for report in parser.parse_args().reports for row in json.loads(report.read_text())["benchmarks"]]
    )
    PAGE.write_text(MARKED.sub(lambda _: rates, PAGE.read_text()))


if __name__ == "__main__":
    main()
