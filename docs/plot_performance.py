"""Draws the plot of docs/performance.md from the --json file of a comparison with GROMACS."""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("plot", type=Path, help="the image to write, such as docs/performance.png")
    arguments = parser.parse_args()
    results = json.loads(arguments.results.read_text())

    figure, axes = plt.subplots(figsize=(7, 3), layout="constrained")
    ratios = [row["ratio"] for row in results.values()]
    speeds = [f"{row['command']['ns_per_day']:,.0f} ns/day" for row in results.values()]
    axes.bar_label(axes.barh(list(results), ratios, color="#2a6f97"), speeds, padding=4)
    axes.axvline(1, color="black", linestyle="--", linewidth=1)
    axes.set(xlabel="Speed relative to GROMACS (dashed)", xlim=(0, 1.25 * max(ratios)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
