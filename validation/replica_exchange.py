#!/usr/bin/env python3
"""Compares the acceptance of temperature replica exchange with GROMACS's, for 216 waters at constant pressure.

--gmx must name a build with MPI, such as Debian's gmx_mpi, and mpirun must be the one that goes with it.
"""

import re
import shlex
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from programs import call, make_parser, open_lab

TEMPERATURES = (300, 310, 322, 336)
BLOCKS = 10
TOPOLOGY = """#include "amber99sb-ildn.ff/forcefield.itp"
#include "amber99sb-ildn.ff/spce.itp"
[ system ]
Water
[ molecules ]
SOL 216
"""
SETTINGS = {
    "dt": 0.002,
    "coulombtype": "pme",
    "rcoulomb": 0.8,
    "rvdw": 0.8,
    "tcoupl": "v-rescale",
    "tc-grps": "System",
    "tau-t": 0.1,
    "nsttcouple": 10,
    "pcoupl": "c-rescale",
    "tau-p": 1,
    "nstpcouple": 10,
    "ref-p": 1,
    "compressibility": 4.5e-5,
    "gen-vel": "yes",
}


def acceptance(log: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each pair's mean probability and its standard error, over blocks. One more block is left for equilibration."""
    rows = re.findall(r"^Repl pr (.*)$", log.read_text(), re.MULTILINE)
    cells = [[row[5 * pair : 5 * pair + 5].strip() or "nan" for pair in range(len(TEMPERATURES) - 1)] for row in rows]
    blocks = np.array([np.nanmean(block, axis=0) for block in np.array_split(np.array(cells, float), BLOCKS + 1)[1:]])
    return blocks.mean(axis=0), blocks.std(axis=0, ddof=1) / np.sqrt(BLOCKS)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--steps", type=int, default=50_000)
    parser.add_argument("--mpirun", default="mpirun", help="GROMACS's launcher, with any flags")
    arguments = parser.parse_args()
    with open_lab(arguments) as lab:
        lab.write("topol.top", TOPOLOGY)
        lab.gmx("solvate -cs spc216.gro -box 1.86206 -o conf.gro")
        folders = [f"at{temperature}" for temperature in TEMPERATURES]
        for folder, kelvin in zip(folders, TEMPERATURES, strict=True):
            (lab.folder / folder).mkdir(exist_ok=True)
            own = {
                "nsteps": arguments.steps,
                "ref-t": kelvin,
                "gen-temp": kelvin,
                "gen-seed": kelvin,
                "ld-seed": kelvin,
            }
            lab.grompp(f"{folder}/topol", SETTINGS | own, "")
        flags = ["-multidir", *folders, "-replex", "50", "-reseed", "1", "-ntomp", "1", "-nobackup", "-g"]
        launcher = [*shlex.split(arguments.mpirun), "-n", str(len(folders))]
        call([*lab.octomd.command, *flags, "octomd.log"], lab.folder)
        call([*launcher, lab.gmx_path, "mdrun", *arguments.gmx_flags.split(), *flags, "gromacs.log"], lab.folder)
        ours, our_errors = acceptance(lab.folder / folders[0] / "octomd.log")
        theirs, their_errors = acceptance(lab.folder / folders[0] / "gromacs.log")

    gaps = np.abs(ours - theirs) / np.hypot(our_errors, their_errors)
    print("| Pair, K | octomd | GROMACS | Difference, in standard errors |\n|---|---|---|---|")
    for pair, gap in enumerate(gaps):
        print(
            f"| {TEMPERATURES[pair]} and {TEMPERATURES[pair + 1]} | {ours[pair]:.3f} ± {our_errors[pair]:.3f} "
            f"| {theirs[pair]:.3f} ± {their_errors[pair]:.3f} | {gap:.1f} |"
        )
    if gaps.max() > 3:
        raise SystemExit("The acceptance differs.")


if __name__ == "__main__":
    main()
