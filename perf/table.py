#!/usr/bin/env python3
"""Redraw the table and the plot of rates in docs/performance.md from the JSON that the benchmark program writes."""

import argparse
import json
import pathlib
import re

import matplotlib.pyplot as plt

ROOT = pathlib.Path(__file__).resolve().parents[1]
PAGE, PLOT = ROOT / "docs" / "performance.md", ROOT / "docs" / "rates.svg"
MARKED = re.compile(r"(?<=<!-- rates -->\n).*(?=<!-- end of rates -->)", re.DOTALL)
DEVICES = ("cuda", "cpu")
PASSES = ("forward", "tangent", "gradient", "hessian")

Rates = dict[tuple[str, str], float]


def read(reports: list[pathlib.Path]) -> Rates:
    """By device and case. Later reports replace the rates of earlier ones."""
    rates: Rates = {}
    for report in reports:
        for row in json.loads(report.read_text())["benchmarks"]:
            device, case = row["name"].removesuffix("/real_time").split("/", 1)
            if not case.startswith(("fft/", "cores/")):
                rates[device, case] = row["GB/s" if case == "copy" else "Gcell/s"]
    return rates


def grids(rates: Rates) -> list[str]:
    return list(dict.fromkeys(case.removesuffix("/forward") for _, case in rates if case.endswith("/forward")))


def table(rates: Rates) -> str:
    def rate(device: str, case: str) -> str:
        return f"{float(f'{rates[device, case]:.3g}'):g}" if (device, case) in rates else ""

    def line(*cells: str) -> str:
        return f"| {' | '.join(cells)} |\n"

    headings = [f"{device} {each}" for device in DEVICES for each in PASSES]
    text = line("grid/order/precision", *headings) + line(*["---"] * (len(headings) + 1))
    for grid in grids(rates):
        text += line(grid, *(rate(device, f"{grid}/{each}") for device in DEVICES for each in PASSES))
    text += "\n" + line("other cases", *DEVICES) + line(*["---"] * (len(DEVICES) + 1))
    for case in dict.fromkeys(case for _, case in rates if "," in case):
        text += line(case, *(rate(device, case) for device in DEVICES))
    return text + line("a copy, in GB/s", *(rate(device, "copy") for device in DEVICES))


def draw(rates: Rates) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "undertow"})
    names = grids(rates)
    figure, panels = plt.subplots(1, len(DEVICES), sharey=True, figsize=(10, 6), layout="constrained")
    for device, panel in zip(DEVICES, panels, strict=True):
        for each, marker in zip(PASSES, "o^sD", strict=True):
            values = [rates.get((device, f"{grid}/{each}"), float("nan")) for grid in names]
            panel.plot(values, names, marker, label=each)
        panel.set(title=device, xscale="log", xlabel="billions of cell steps a second")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.grid(color="0.9")
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(PASSES), frameon=False)
    figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kept = sorted((ROOT / "perf" / "results").glob("*.json"))
    parser.add_argument("reports", type=pathlib.Path, nargs="*", default=kept, help="by default, those in perf/results")
    rates = read(parser.parse_args().reports)
    PAGE.write_text(MARKED.sub(lambda _: table(rates), PAGE.read_text()))
    draw(rates)


if __name__ == "__main__":
    main()
