#!/usr/bin/env python3
"""Times one input on this machine's cores, as threads and as MPI ranks."""

import os
import shlex
import shutil
import statistics
from pathlib import Path

from programs import Engine, Lab, make_parser, ns_per_day, open_lab


def measure(lab: Lab, tpr: Path, launcher: list[str], ranks: int, flags: str) -> float:
    start = [*launcher, "-n", str(ranks)] if ranks > 1 else []
    return ns_per_day(Engine(str(ranks), [*start, *lab.octomd.command]).run(tpr, flags))


def main() -> None:
    cores = len(os.sched_getaffinity(0))
    parser = make_parser(__doc__)
    parser.add_argument("input", metavar="FILE", help="a .tpr file")
    parser.add_argument("--ranks", type=int, nargs="+", default=[max(cores, 2)])
    parser.add_argument("--steps", type=int, default=1000, help="the second half is timed")
    parser.add_argument("--repeat", type=int, default=1, help="alternating runs; the median counts")
    parser.add_argument("--mpirun", default="mpirun --bind-to none", help="octomd pins its threads itself")
    parser.set_defaults(gmx="true")  # GROMACS has no part in this.
    arguments = parser.parse_args()

    counts = [1, *arguments.ranks]
    rounds: list[list[float]] = []
    with open_lab(arguments) as lab:
        tpr = Path(shutil.copy(arguments.input, lab.folder / "run.tpr"))
        flags = f"-backend cpu -nsteps {arguments.steps} -resethway -noconfout"
        for _ in range(arguments.repeat):
            rounds.append([measure(lab, tpr, shlex.split(arguments.mpirun), ranks, flags) for ranks in counts])
            print("ns/day:", *rounds[-1], flush=True)
    speeds = [statistics.median(same) for same in zip(*rounds, strict=True)]
    print("| Ranks x threads | ns/day | Speed |")
    for ranks, speed in zip(counts, speeds, strict=True):
        print(f"| {ranks} x {cores // ranks} | {speed:.2f} | {speed / speeds[0]:.0%} |")


if __name__ == "__main__":
    main()
