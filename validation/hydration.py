#!/usr/bin/env python3
"""The hydration free energy of ethanol by `gmx bar`, from octomd and from GROMACS on the same inputs.

GROMACS takes a core for each window, side by side. It fails if the two differ by more than three standard errors.
"""

import math
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import Lab, make_parser, open_lab

TOPOLOGY = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/ethanol.itp"
#include "oplsaa.ff/tip3p.itp"
[ system ]
Ethanol in water
[ molecules ]
ETH 1
"""
ETHANOL = """Ethanol
9
    1ETH      C    1   1.000   1.000   1.000
    1ETH      H    2   0.964   1.103   1.000
    1ETH      H    3   0.964   0.949   1.089
    1ETH      H    4   0.964   0.949   0.911
    1ETH      C    5   1.153   1.000   1.000
    1ETH      H    6   1.189   1.051   1.089
    1ETH      H    7   1.189   1.051   0.911
    1ETH     OA    8   1.200   0.867   1.000
    1ETH     HO    9   1.294   0.869   1.000
   2.2 2.2 2.2
"""
COULOMB_LAMBDAS = [0, 0.2, 0.45, 0.7, 1]
LJ_LAMBDAS = [0.2, 0.4, 0.55, 0.65, 0.75, 0.85, 1]
WINDOWS = range(len(COULOMB_LAMBDAS) + len(LJ_LAMBDAS))
TIME_STEP = 0.002
BLOCKS = 10

FORCES = {"coulombtype": "pme", "rcoulomb": 0.9, "rvdw": 0.9, "DispCorr": "EnerPres", "constraints": "h-bonds"}
SAMPLING = {
    "integrator": "sd",
    "dt": TIME_STEP,
    "tc-grps": "System",
    "tau-t": 1,
    "ref-t": 298.15,
    "pcoupl": "c-rescale",
    "tau-p": 1,
    "ref-p": 1,
    "compressibility": 4.5e-5,
    "gen-vel": "yes",
    "gen-temp": 298.15,
    "nstcalcenergy": 50,
    "nstdhdl": 50,
    "free-energy": "yes",
    "couple-moltype": "ETH",
    "couple-lambda0": "vdw-q",
    "couple-lambda1": "none",
    "couple-intramol": "no",
    "sc-alpha": 0.5,
    "coul-lambdas": " ".join(map(str, COULOMB_LAMBDAS + [1] * len(LJ_LAMBDAS))),
    "vdw-lambdas": " ".join(map(str, [0] * len(COULOMB_LAMBDAS) + LJ_LAMBDAS)),
}


def solvate(lab: Lab) -> None:
    lab.write("topol.top", TOPOLOGY)
    lab.write("ethanol.gro", ETHANOL)
    lab.gmx("solvate -cp ethanol.gro -cs spc216.gro -o wet.gro -p topol.top")
    lab.grompp("minimum", FORCES | {"integrator": "steep", "nsteps": 100}, "-c wet.gro")
    lab.gmx("mdrun -deffnm minimum -nt 1 -nb cpu")


def prepare_window(lab: Lab, window: int, picoseconds: float, seed: int) -> Path:
    seed = seed * len(WINDOWS) + window
    own = {"init-lambda-state": window, "nsteps": round(picoseconds / TIME_STEP), "ld-seed": seed, "gen-seed": seed}
    return lab.grompp(f"window{window}", FORCES | SAMPLING | own, "-c minimum.gro")


def hydration_free_energy(lab: Lab, runs: list[Path], begin: float) -> tuple[float, float]:
    """In kJ/mol, with its standard error from blocks. The windows take the solute out, hence the sign."""
    files = " ".join(run.with_suffix(".xvg").name for run in runs)
    printed = lab.gmx(f"bar -f {files} -b {begin} -nbmin {BLOCKS} -nbmax {BLOCKS} -prec 3")
    value, error = re.findall(r"^total .* DG +(\S+) \+/- +(\S+)", printed, re.MULTILINE)[-1]
    return -float(value), float(error)


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--picoseconds", type=float, default=200, help="for each window; the first tenth is left out")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    # Two of octomd's runs at a time, so that one starts while the other has the device.
    with open_lab(arguments) as lab, ThreadPoolExecutor(cores) as many, ThreadPoolExecutor(2) as two:
        solvate(lab)
        inputs = list(many.map(lambda k: prepare_window(lab, k, arguments.picoseconds, arguments.seed), WINDOWS))
        runs = {
            "GROMACS": many.map(lambda tpr: lab.gromacs.run(tpr, "-ntomp 1 -nb cpu -pin off"), inputs),
            "octomd": two.map(lab.octomd.run, inputs),
        }
        results = {name: hydration_free_energy(lab, list(runs[name]), arguments.picoseconds / 10) for name in runs}

    for name, (value, error) in results.items():
        print(f"{name:8} {value:.2f} +/- {error:.2f} kJ/mol")
    values, errors = zip(*results.values(), strict=True)
    distance = abs(values[0] - values[1]) / math.hypot(*errors)
    print(f"They differ by {distance:.1f} standard errors.")
    return 0 if distance <= 3 else 1


if __name__ == "__main__":
    sys.exit(main())
