#!/usr/bin/env python3
"""Times a decoupling, an expanded ensemble, an umbrella and AWH on a GPU, beside GROMACS at its best flags.

GROMACS's flags are searched one at a time. Without FILE, the inputs are built around a capped peptide of 60 atoms.
"""

import shutil
from pathlib import Path

from gromacs_flags import tuned_gromacs
from peptide import solvated_peptides
from programs import Lab, make_parser, ns_per_day, open_lab

FORCES = {"coulombtype": "pme", "rcoulomb": 1, "rvdw": 1, "DispCorr": "EnerPres", "constraints": "h-bonds"}
DYNAMICS = {
    "dt": 0.002,
    "nsteps": 10**6,
    "tcoupl": "v-rescale",
    "tc-grps": "System",
    "tau-t": 1,
    "ref-t": 300,
    "pcoupl": "c-rescale",
    "tau-p": 5,
    "ref-p": 1,
    "compressibility": 4.5e-5,
    "gen-vel": "yes",
    "gen-temp": 300,
    "gen-seed": 1,
    "ld-seed": 1,
}
DECOUPLING = {
    "free-energy": "yes",
    "couple-moltype": "Protein_chain_A",
    "couple-lambda0": "vdw-q",
    "couple-lambda1": "none",
    "couple-intramol": "yes",
    "sc-alpha": 0.5,
    "sc-coul": "yes",
    "fep-lambdas": " ".join(f"{k / 10:g}" for k in range(11)),
    "init-lambda-state": 3,
    "calc-lambda-neighbors": -1,
    "nstdhdl": 100,
}
UMBRELLA = {
    "pull": "yes",
    "pull-ngroups": 2,
    "pull-ncoords": 1,
    "pull-group1-name": "first",
    "pull-group2-name": "second",
    "pull-coord1-groups": "1 2",
    "pull-coord1-geometry": "distance",
    "pull-coord1-start": "yes",
    "pull-coord1-k": 1000,
    "pull-nstxout": 100,
    "pull-nstfout": 100,
}
EXPANDED = {
    "free-energy": "expanded",
    "nstexpanded": 100,
    "lmc-stats": "wang-landau",
    "lmc-move": "metropolized-gibbs",
    "lmc-seed": 1,
}
AWH = {
    "pull-coord1-type": "external-potential",
    "pull-coord1-potential-provider": "awh",
    "pull-coord1-start": "no",
    "awh": "yes",
    "awh-seed": 1,
    "awh1-ndim": 1,
    "awh1-dim1-coord-index": 1,
    "awh1-dim1-start": 0.5,
    "awh1-dim1-end": 2.2,
    "awh1-dim1-force-constant": 2000,
    "awh1-dim1-diffusion": 1e-4,
}


def build_inputs(lab: Lab) -> list[Path]:
    ligand = solvated_peptides(lab, "ligand", FORCES, side=4)
    pair = solvated_peptides(lab, "pair", FORCES, side=5, copies=2)
    lab.gmx("select -s pair_minimum.tpr -on pair.ndx", '"System" all; "first" molindex 1; "second" molindex 2')
    verlet = {"integrator": "md-vv"}
    return [
        lab.grompp("decoupling", FORCES | DYNAMICS | DECOUPLING | {"integrator": "sd", "tcoupl": "no"}, ligand),
        lab.grompp("decoupling_md", FORCES | DYNAMICS | DECOUPLING, f"{ligand} -maxwarn 1"),
        lab.grompp("decoupling_vv", FORCES | DYNAMICS | DECOUPLING | verlet, f"{ligand} -maxwarn 2"),
        lab.grompp("expanded", FORCES | DYNAMICS | DECOUPLING | verlet | EXPANDED, f"{ligand} -maxwarn 2"),
        lab.grompp("umbrella", FORCES | DYNAMICS | UMBRELLA, f"{pair} -n pair.ndx"),
        lab.grompp("awh", FORCES | DYNAMICS | UMBRELLA | AWH, f"{pair} -n pair.ndx"),
    ]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("inputs", nargs="*", metavar="FILE", help="other .tpr files to time")
    parser.add_argument("--steps", type=int, default=6000, help="of each run; the second half is timed")
    arguments = parser.parse_args()
    timing = f"-nsteps {arguments.steps} -resethway -noconfout"
    with open_lab(arguments) as lab:
        for tpr in [Path(shutil.copy(name, lab.folder)) for name in arguments.inputs] or build_inputs(lab):
            ours = ns_per_day(lab.octomd.run(tpr, timing))
            _, theirs, flags = tuned_gromacs(lab, tpr, timing, on_gpu=True)
            print(f"{tpr.stem}: octomd {ours:.0f} ns/day, GROMACS {theirs:.0f} with {flags}: {ours / theirs:.2f} times")


if __name__ == "__main__":
    main()
