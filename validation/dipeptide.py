#!/usr/bin/env python3
"""Compares four ways to sample the phi angle of alanine dipeptide in a vacuum. It needs PLUMED_KERNEL.

They are AWH, well-tempered metadynamics with PLUMED's walkers, umbrella windows that exchange, and REST2.
"""

import re
import runpy
import shutil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from programs import ROOT, Lab, Settings, call, make_parser, open_lab

Array = NDArray[np.float64]

KT = 0.0083144626 * 300
EDGES = np.linspace(-180, 180, 37)
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
HIGHEST = 25  # kJ/mol. Profiles are compared where they are lower.
GROUPS = ("C0", "N1", "CA1", "C1")
DYNAMICS: Settings = {
    "integrator": "sd",
    "dt": 0.002,
    "tc-grps": "System",
    "tau-t": 0.5,
    "ref-t": 300,
    "constraints": "h-bonds",
    "rcoulomb": 1.2,
    "rvdw": 1.2,
    "nstlog": 0,
    "nstenergy": 10_000,
    "pull": "yes",
    "pull-ngroups": 4,
    **{f"pull-group{k + 1}-name": name for k, name in enumerate(GROUPS)},
    "pull-coord1-geometry": "dihedral",
    "pull-coord1-groups": "1 2 2 3 3 4",
    "pull-nstxout": 100,
    "pull-nstfout": 0,
}
AWH: Settings = {
    "pull-coord1-type": "external-potential",
    "pull-coord1-potential-provider": "awh",
    "awh": "yes",
    "awh-seed": 1,
    "awh-nstout": 10_000,
    "awh-share-multisim": "yes",
    "awh1-share-group": 1,
    "awh1-ndim": 1,
    "awh1-dim1-coord-index": 1,
    "awh1-dim1-start": -180,
    "awh1-dim1-end": 180,
    "awh1-dim1-force-constant": 4000,
    "awh1-dim1-diffusion": 5e-2,
}


def build(lab: Lab) -> list[int]:
    """Leaves ala.top, ala.gro and ala.ndx. Returns the atoms of phi, counted from 1."""
    atoms = runpy.run_path(str(ROOT / "tests/data/build_peptide.py"))["peptide_pdb"](("ALA",))
    lab.write("ala.pdb", atoms)
    lab.gmx("pdb2gmx -f ala.pdb -ff amber99sb-ildn -water none -o raw.gro -p ala.top")
    lab.gmx("editconf -f raw.gro -box 3.5 -o box.gro")
    descent = lab.grompp("descent", {"integrator": "steep", "nsteps": 200}, "-c box.gro -p ala.top")
    shutil.copy(lab.octomd.run(descent).with_suffix(".gro"), lab.folder / "ala.gro")
    names = [
        (line[5:10].strip(), line[10:15].strip()) for line in (lab.folder / "ala.gro").read_text().splitlines()[2:-1]
    ]
    phi = [names.index(atom) + 1 for atom in (("ACE", "C"), ("ALA", "N"), ("ALA", "CA"), ("ALA", "C"))]
    everything = " ".join(str(k + 1) for k in range(len(names)))
    lab.write(
        "ala.ndx", f"[ System ]\n{everything}\n" + "".join(f"[ {g} ]\n{a}\n" for g, a in zip(GROUPS, phi, strict=True))
    )
    return phi


def run_together(
    lab: Lab, name: str, settings: list[Settings], flags: str = "", topologies: bool = False
) -> list[Path]:
    folders = [lab.folder / f"{name}{k}" for k in range(len(settings))]
    for k, (folder, own) in enumerate(zip(folders, settings, strict=True)):
        folder.mkdir(exist_ok=True)
        topology = f"{name}{k}.top" if topologies else "ala.top"
        lab.grompp(
            f"{folder.name}/md",
            {**DYNAMICS, "ld-seed": k + 1, **own},
            f"-c ala.gro -p {topology} -n ala.ndx -maxwarn 1",
        )
    call(
        [*lab.octomd.command, "-deffnm", "md", "-nobackup", *flags.split(), "-multidir", *map(str, folders)], lab.folder
    )
    return folders


def angles(folder: Path) -> Array:
    values = np.loadtxt(folder / "md_pullx.xvg", comments=("#", "@"))[:, 1]
    return values[len(values) // 10 :]


def profile(values: Array, weights: Array) -> Array:
    return np.asarray(-KT * np.log(np.histogram(values, EDGES, weights=weights)[0] / weights.sum() + 1e-300))


def with_awh(lab: Lab, steps: int) -> Array:
    run_together(lab, "awh", [{**AWH, "nsteps": steps // 2}] * 2)
    lab.gmx(f"awh -f awh0/md.edr -s awh0/md.tpr -o awh.xvg -b {steps // 2 * 0.002 - 1}")
    points, pmf = np.loadtxt(next(lab.folder.glob("awh_t*.xvg")), comments=("#", "@"), usecols=(0, 1)).T
    fine = np.arange(-179.5, 180)
    return profile(fine, np.exp(-np.interp(fine, points, pmf, period=360) / KT))


def with_walkers(lab: Lab, steps: int, phi: list[int]) -> Array:
    lab.write(
        "walkers.dat",
        f"phi: TORSION ATOMS={','.join(map(str, phi))}\n"
        "m: METAD ARG=phi SIGMA=0.2 HEIGHT=1.5 BIASFACTOR=15 PACE=250 GRID_MIN=-pi GRID_MAX=pi GRID_BIN=200 CALC_RCT "
        "WALKERS_N=2 WALKERS_ID=@replicas:0,1 WALKERS_DIR=.. WALKERS_RSTRIDE=250\n"
        "PRINT ARG=phi,m.rbias STRIDE=50 FILE=COLVAR\n",
    )
    folders = run_together(lab, "walker", [{"nsteps": steps // 2}] * 2, f"-plumed {lab.folder}/walkers.dat")
    rows = np.vstack([np.loadtxt(next(folder.glob("COLVAR*")))[steps // 500 :] for folder in folders])
    return profile(np.degrees(rows[:, 1]), np.exp(rows[:, 2] / KT))


def with_umbrellas(lab: Lab, steps: int) -> Array:
    # Windows on the highest barrier, near 120 degrees, converge slowly. So these go round the other way.
    centres, stiffness = (np.arange(140, 480, 20) + 180) % 360 - 180, 150
    windows: list[Settings] = [
        {"pull-coord1-init": c, "pull-coord1-k": stiffness, "nsteps": steps // len(centres)} for c in centres
    ]
    values = np.concatenate([angles(folder) for folder in run_together(lab, "window", windows, "-replex 200")])
    factors = np.exp(-stiffness / 2 * np.radians((values - centres[:, None] + 180) % 360 - 180) ** 2 / KT)
    norms = np.ones(len(centres))
    for _ in range(3000):  # The weighted histogram equations, without bins.
        weights = 1 / (1 / norms @ factors)
        norms = factors @ weights / weights.sum()
    return profile(values, weights)


def scaled_topology(text: str, scale: float) -> str:
    """REST2 for a solute that is alone: its charges, Lennard-Jones wells and dihedrals are weakened."""
    lines, section = [], ""
    for line in text.splitlines():
        words = line.split(";")[0].split()
        section = found[1] if (found := re.match(r"\s*\[\s*(\w+)", line)) else section
        place = {"atoms": 6, "atomtypes": 6, "dihedraltypes": 6, "dihedrals": 6}.get(section)
        if place is not None and len(words) > place and not found:
            words[place] = str(float(words[place]) * scale ** (0.5 if section == "atoms" else 1))
        lines.append(" ".join(words))
    return "\n".join(lines) + "\n"


def with_rest2(lab: Lab, steps: int) -> Array:
    """The angles of the replica that is not scaled."""
    lab.grompp("whole", {}, "-c ala.gro -p ala.top -pp whole.top")
    scales = np.geomspace(1, 0.1, 4)
    for k, scale in enumerate(scales):
        lab.write(f"rest{k}.top", scaled_topology((lab.folder / "whole.top").read_text(), scale))
    return angles(
        run_together(lab, "rest", [{"nsteps": steps // len(scales)}] * len(scales), "-replex 500", topologies=True)[0]
    )


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--steps", type=int, default=6_000_000, help="for each method, in all; a multiple of 20,000")
    arguments = parser.parse_args()
    with open_lab(arguments) as lab:
        phi = build(lab)
        steps = arguments.steps
        profiles = {
            "AWH": with_awh(lab, steps),
            "walkers": with_walkers(lab, steps, phi),
            "umbrellas": with_umbrellas(lab, steps),
        }
        is_low = profiles["AWH"] - profiles["AWH"].min() < HIGHEST
        for first, second in (("AWH", "walkers"), ("AWH", "umbrellas"), ("walkers", "umbrellas")):
            gaps = (profiles[first] - profiles[second])[is_low]
            widest = np.abs(gaps - gaps.mean()).max()
            print(f"{first} and {second}: at most {widest:.2f} kJ/mol apart in {is_low.sum()} bins")
        basins = {"beta": (-180, -110), "C7eq": (-110, 0), "C7ax": (0, 120)}
        unscaled = with_rest2(lab, steps)
        for name, (low, high) in basins.items():
            blocks = [np.mean((low < part) & (part < high)) for part in np.array_split(unscaled, 10)]
            others = [
                f"{m} {np.exp(-p / KT)[(low < MIDDLES) & (high > MIDDLES)].sum():.3f}" for m, p in profiles.items()
            ]
            error = np.std(blocks, ddof=1) / np.sqrt(len(blocks))
            print(f"{name}: REST2 {np.mean(blocks):.3f} +- {error:.3f}, {', '.join(others)}")


if __name__ == "__main__":
    main()
