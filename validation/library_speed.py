#!/usr/bin/env python3
"""Times one input through the installed Python package and through the command, in turn. Both write the same files."""

import shutil
import statistics
import time
from pathlib import Path

import octomd
from programs import make_parser, ns_per_day, open_lab


def from_python(tpr: Path, steps: int) -> float:
    """In ns/day over the second half, as -resethway measures."""
    simulation = octomd.Simulation(octomd.Input(tpr))
    simulation.write_files(tpr.with_name("python"))
    simulation.run(steps // 2)
    first_time, started = simulation.frame().time, time.perf_counter()
    simulation.run(steps - steps // 2)
    seconds = time.perf_counter() - started
    picoseconds = simulation.frame().time - first_time
    simulation.finish_files()
    return picoseconds / 1000 / (seconds / 86400)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("input", metavar="FILE", help="a .tpr file")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--repeat", type=int, default=3, help="the median counts")
    arguments = parser.parse_args()
    command, python = [], []
    with open_lab(arguments) as lab:
        tpr = Path(shutil.copy(arguments.input, lab.folder))
        for _ in range(arguments.repeat):
            command.append(ns_per_day(lab.octomd.run(tpr, f"-nsteps {arguments.steps} -resethway")))
            python.append(from_python(tpr, arguments.steps))
    for name, speeds in (("command", command), ("Python", python)):
        print(f"{name:8}", *(f"{speed:.0f}" for speed in speeds), "ns/day")
    print(f"Python runs at {statistics.median(python) / statistics.median(command):.1%} of the command's speed.")


if __name__ == "__main__":
    main()
