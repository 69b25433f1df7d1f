#!/usr/bin/env python3
"""Compares 20 steps of octomd and GROMACS on a peptide in water, with settings that the conformance suite lacks.

Stochastic methods run at 0 K, where they are deterministic.
"""

import dataclasses
from pathlib import Path

import numpy as np
import pyedr
from MDAnalysis.lib.formats.libmdaxdr import TRRFile
from peptide import solvated_peptides
from programs import Lab, Settings, make_parser, open_lab
from sampling import Array, relax

STEPS = 20
# The conformance suite's tightest. All are relative but the position's, which is in nm.
TOLERANCES = {"Position": 4e-6, "Velocity": 2.5e-4, "Box": 2e-6, "Kinetic": 4e-5, "Conserved": 4e-5}

FORCES: Settings = {"coulombtype": "pme", "rcoulomb": 0.9, "rvdw": 0.9, "constraints": "h-bonds"}
RUN: Settings = {
    **FORCES,
    **dict.fromkeys(["nsteps", "nstxout", "nstvout"], STEPS),
    **dict.fromkeys(["nstcalcenergy", "nstenergy", "nstcomm"], STEPS // 2),
    "dt": 0.002,
    "verlet-buffer-tolerance": 1e-6,
    "ld-seed": 1,
}
VERLET: Settings = {"integrator": "md-vv"}
ALL_BONDS: Settings = {"constraints": "all-bonds"}
# At 1e-6, rounding takes GROMACS's SHAKE 1e-3 away from the velocities of its converged LINCS.
SHAKE: Settings = {"constraint-algorithm": "shake", "shake-tol": 1e-5}


def thermostat(kind: str, kelvin: float = 300, interval: int = 5) -> Settings:
    return {"tcoupl": kind, "tc-grps": "System", "tau-t": 0.5, "ref-t": kelvin, "nsttcouple": interval}


def barostat(kind: str, shape: str = "isotropic", interval: int = 5) -> Settings:
    pressures = {"isotropic": "1", "surface-tension": "200 1", "anisotropic": "1 1 1 50 -50 100"}[shape]
    compressibilities = " ".join(["4.5e-5"] * len(pressures.split()))
    coupling = {"pcoupl": kind, "pcoupltype": shape, "tau-p": 2, "nstpcouple": interval}
    return {**coupling, "ref-p": pressures, "compressibility": compressibilities}


COLD = thermostat("v-rescale", kelvin=0)
CASES: dict[str, list[Settings]] = {
    "Surface tension, Berendsen": [COLD, barostat("berendsen", "surface-tension")],
    "Surface tension, C-rescale": [COLD, barostat("c-rescale", "surface-tension")],
    "Surface tension, Parrinello-Rahman": [COLD, barostat("parrinello-rahman", "surface-tension")],
    "Berendsen with shear": [COLD, barostat("berendsen", "anisotropic")],
    "Anisotropic Parrinello-Rahman at every step": [COLD, barostat("parrinello-rahman", "anisotropic", interval=1)],
    "md-vv, Berendsen": [VERLET, thermostat("berendsen"), barostat("berendsen")],
    "md-vv, v-rescale, C-rescale": [VERLET, COLD, barostat("c-rescale")],
    "md-vv, Nose-Hoover chains at every step": [VERLET, thermostat("nose-hoover", interval=1)],
    "md-vv, continuation": [VERLET, {"continuation": "yes"}],
    "all-bonds, order 4": [ALL_BONDS],
    "all-bonds, order 16": [ALL_BONDS, {"lincs-order": 16}],
    "all-bonds, SHAKE": [ALL_BONDS, SHAKE],
    "h-angles, SHAKE": [{"constraints": "h-angles"}, SHAKE],
    "all-bonds, sd": [ALL_BONDS, thermostat("no", kelvin=0), {"integrator": "sd"}],
    "all-bonds, mts": [ALL_BONDS, {"mts": "yes"}],
    "Angular centre-of-mass removal": [{"comm-mode": "angular", "comm-grps": "Protein"}],
    "Acceleration-corrected removal": [{"comm-mode": "linear-acceleration-correction"}],
    "Acceleration": [{"acc-grps": "Protein", "accelerate": "0.5 0 -1"}],
    "Partly frozen atoms": [{"freezegrps": "C-alpha", "freezedim": "Y N N"}],
    "Annealing, Nose-Hoover": [
        thermostat("nose-hoover"),
        {"annealing": "single", "annealing-npoints": 2, "annealing-time": "0 0.04", "annealing-temp": "300 200"},
    ],
}


def last_frame(edr: Path) -> tuple[Array, Array, Array]:
    """Positions, velocities and the box."""
    with TRRFile(str(edr.with_suffix(".trr"))) as frames:
        *_, frame = frames
    return frame.x.astype(float), frame.v.astype(float), frame.box.astype(float)


def rms(vectors: Array) -> float:
    return float(np.sqrt(np.mean(np.sum(vectors**2, axis=1))))


def errors(ours: Path, theirs: Path) -> dict[str, float]:
    (our_positions, our_velocities, our_box), (positions, velocities, box) = last_frame(ours), last_frame(theirs)
    shifts = np.round((our_positions - positions) @ np.linalg.inv(box))
    our_terms, terms = pyedr.edr_to_dict(str(ours)), pyedr.edr_to_dict(str(theirs))

    def worst(term: str, scale: str) -> float:
        return float(np.max(np.abs((our_terms[term] - terms[term]) / terms[scale])))

    return {
        "Position": rms(our_positions - positions - shifts @ box),
        "Velocity": rms(our_velocities - velocities) / rms(velocities),
        "Box": float(np.max(np.abs(our_box - box)) / np.max(box)),
        "Kinetic": worst("Kinetic En.", "Kinetic En."),
        "Conserved": worst("Conserved En." if "Conserved En." in terms else "Total Energy", "Potential"),
    }


def prepare(lab: Lab) -> str:
    """Returns grompp's flags for the warm system. It warns of Berendsen's methods, among others."""
    warming = {**FORCES, **thermostat("v-rescale"), "tau-t": 0.1, "dt": 0.002, "nsteps": 1000, "ld-seed": 1}
    relax(lab, "warm", warming, solvated_peptides(lab, "wet", FORCES, side=2.6))
    return "-c warm.gro -t warm.cpt -p wet.top -maxwarn 5"


def main() -> None:
    with open_lab(make_parser(__doc__).parse_args()) as lab:
        start = prepare(lab)
        # GROMACS sorts the atoms of even one rank as a domain, and then refuses SHAKE.
        gromacs = dataclasses.replace(lab.gromacs, env={"GMX_DD_SINGLE_RANK": "0"})
        print("| Setting |", " | ".join(TOLERANCES), "|")
        failures = []
        for name, parts in CASES.items():
            tpr = lab.grompp("case", {key: value for part in [RUN, *parts] for key, value in part.items()}, start)
            found = errors(lab.octomd.run(tpr, "-notunepme"), gromacs.run(tpr, "-notunepme -nb cpu -ntomp 1"))
            print(f"| {name} |", " | ".join(f"{error:.1e}" for error in found.values()), "|", flush=True)
            if not all(found[measure] <= tolerance for measure, tolerance in TOLERANCES.items()):
                failures.append(name)
    if failures:
        raise SystemExit(f"The programs differ with: {'; '.join(failures)}")


if __name__ == "__main__":
    main()
