#!/usr/bin/env python3
"""Times several copies of one input on one GPU: under octomd's -multidir, and as GROMACS processes side by side.

All runs stop by -maxh and are timed over its second half, so each counts only while all the others run too.
"""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import Lab, call, make_parser, ns_per_day, open_lab

ON_GPU = "-nb gpu -pme gpu -bonded gpu -update gpu -nstlist 200 -notunepme -pin on -pinstride 1"


def total(folders: list[Path]) -> float:
    return sum(ns_per_day(folder / "run.edr") for folder in folders)


def with_octomd(lab: Lab, folders: list[Path], flags: list[str]) -> float:
    command = [*lab.octomd.command, *flags, "-multidir", *map(str, folders)]
    call(command, lab.folder)
    return total(folders)


def with_gromacs(lab: Lab, folders: list[Path], flags: list[str]) -> float:
    threads = max(len(os.sched_getaffinity(0)) // len(folders), 1)

    def run(index: int) -> None:
        own = f"{ON_GPU} -ntomp {threads} -pinoffset {index * threads}".split()
        call([*lab.gromacs.command, *flags, *own], folders[index], env={"GMX_CUDA_GRAPH": "1"})

    with ThreadPoolExecutor(len(folders)) as pool:
        list(pool.map(run, range(len(folders))))
    return total(folders)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("input", metavar="FILE", help="a .tpr file")
    parser.add_argument("--copies", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=10, help="of each run; twice that for GROMACS's slower start")
    arguments = parser.parse_args()

    def flags(seconds: float) -> list[str]:
        return f"-deffnm run -nsteps -1 -maxh {seconds / 3600} -resethway -noconfout -nobackup".split()

    with open_lab(arguments) as lab:
        folders = [lab.folder / f"copy{index}" for index in range(arguments.copies)]
        for folder in folders:
            folder.mkdir(exist_ok=True)
            shutil.copy(arguments.input, folder / "run.tpr")
        for some in (folders[:1], folders):  # These fill the kernel cache.
            with_octomd(lab, some, ["-deffnm", "run", "-nsteps", "300", "-nobackup"])
        alone = with_octomd(lab, folders[:1], flags(arguments.seconds))
        together = with_octomd(lab, folders, flags(arguments.seconds))
        print(f"octomd, alone: {alone:.0f} ns/day")
        print(f"octomd, {len(folders)} in one process: {together:.0f} ns/day in all, {together / alone:.2f} times that")
        gromacs = with_gromacs(lab, folders, flags(2 * arguments.seconds))
        ratio = together / gromacs
        print(f"GROMACS, {len(folders)} processes: {gromacs:.0f} ns/day in all; octomd has {ratio:.2f} times that")


if __name__ == "__main__":
    main()
